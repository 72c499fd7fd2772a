"""For `doctor`: the faults of the chat, web and team endpoints, each with its fix."""

from functools import partial

from ifly_ls.core.background import in_background
from ifly_ls.core.errors import IflyError
from ifly_ls.core.records import nearest
from ifly_ls.core.settings import Settings
from ifly_ls.knowledge.chat import Chat
from ifly_ls.readers.searxng import search_web
from ifly_ls.team.client import OWN, TeamClient, TeamError


def check(settings: Settings) -> list[str]:
    """An endpoint that is not set is no fault."""
    checks = [in_background(partial(each, settings)) for each in (_chat, _web, _team)]
    return [fault for done in checks if (fault := done.result())]


def _chat(settings: Settings) -> str | None:
    try:
        models = Chat(settings.chat).models() if settings.chat.url else []
    except IflyError as error:
        return str(error)
    # A server with one model, as llama.cpp is, answers to any name.
    model = settings.chat.model
    if len(models) > 1 and model not in models and f"{model}:latest" not in models:
        return (
            f"The chat endpoint has no model {model!r}: set chat.model to {nearest(model, models)}."
        )
    return None


def _web(settings: Settings) -> str | None:
    try:
        if settings.web.search_url:
            search_web(settings.web.search_url, "language server")
    except IflyError as error:
        return f"{error} Check web.searchUrl and the instance."
    return None


def _team(settings: Settings) -> str | None:
    try:
        if team := TeamClient.of(settings):
            team.call(f"{OWN}/me", method="GET", timeout=5)
        elif settings.team.similar_code:
            return "team.similarCode is on without a server: set team.url."
    except TeamError as error:
        return str(error) if error.status else f"{error} Check team.url, and that it is running."
    return None
