"""Whether the configured model answers."""

from ifly_ls.completion.model.model import CompletionModel, uses_model
from ifly_ls.core.settings import Settings
from ifly_ls.net import http
from ifly_ls.net.model_api import ModelError


def check(settings: Settings) -> list[str]:
    """Each fault of the completion endpoint, with its fix."""
    try:
        if uses_model(settings.completion):
            http.start(CompletionModel(settings.completion).check()).result()
    except ModelError as fault:
        return [str(fault)]
    return []
