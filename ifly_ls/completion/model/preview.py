"""What would be sent for a cursor, without sending it."""

from collections.abc import Callable

from msgspec.structs import replace

from ifly_ls.completion.model.generation import DEFAULT_WINDOW, ModelFacts
from ifly_ls.completion.model.model import CompletionModel, uses_model
from ifly_ls.completion.model.prompt_cache import BuildPrompt, fitted
from ifly_ls.completion.prompt.families import family_named
from ifly_ls.completion.prompt.formats import render
from ifly_ls.completion.prompt.prompt import Prompt
from ifly_ls.completion.request import CompletionRequest
from ifly_ls.core.settings import Format
from ifly_ls.net import http
from ifly_ls.net.model_api import ModelError

_SECONDS = 3


def preview(
    request: CompletionRequest, build: BuildPrompt, format: Format, notice: Callable[[str], None]
) -> tuple[Prompt, str]:
    """The prompt as fitted to the model's window, and its text. `auto` follows the settings."""
    settings = request.settings.completion
    settings = settings if format == "auto" else replace(settings, format=format)
    facts = ModelFacts(family_named(settings.model), DEFAULT_WINDOW)
    if uses_model(settings) and (settings.format == "auto" or not settings.context_tokens):
        try:
            facts = http.run(CompletionModel(settings).facts(), _SECONDS)
        except (ModelError, http.TimedOut):
            notice("The model server did not say what its model and window are.")
    plan = facts.plan(settings)
    if uses_model(settings) or settings.context_tokens:
        prompt = fitted(build, request.budget, plan)
    else:
        prompt = build(request.budget, plan.format)
    return prompt, render(prompt, plan.format)
