"""What an editor's plugin needs beyond the table of commands."""

from typing import Annotated, Any

from msgspec import Meta

from ifly_ls.commands.knowledge import KnowledgeArguments
from ifly_ls.commands.table import Call
from ifly_ls.core.records import Record, parse, plain
from ifly_ls.core.text import with_lf
from ifly_ls.lsp import reports
from ifly_ls.lsp.insertion import insertion
from ifly_ls.lsp.server import Server
from ifly_ls.syntax.catalogue import canonical


class InsertionArguments(Record, frozen=True):
    text: str  # given whole, since the server may not follow that document
    line: Annotated[int, Meta(ge=0)]
    code: str


class SwitchesArguments(Record, frozen=True):
    uri: str | None = None


def register(server: Server) -> None:
    @server.command("ifly.editor.health")
    def check_health(call: Call, _: Any) -> dict[str, Any]:
        provider = call.snapshot.settings.completion.provider
        faults = [*reports.faults(call), *filter(None, [call.session.builtin.fault])]
        return {"provider": provider, "atWork": reports.at_work(call), "faults": faults}

    @server.command("ifly.editor.switches")
    def read_switches(call: Call, argument: Any) -> dict[str, Any]:
        """The settings in force, which may come from config.toml."""
        uri = parse(argument or {}, SwitchesArguments).uri
        settings = call.snapshot.settings.completion
        language = call.view.document(uri).language if uri else None
        return {
            "provider": settings.provider,
            "trigger": settings.trigger,
            "disabledLanguages": list(settings.disabled_languages),
            "disabledAs": [n for n in settings.disabled_languages if canonical(n) == language],
        }

    @server.command("ifly.editor.statusText")
    def write_status(call: Call, _: Any) -> Any:
        return plain(reports.status(call))

    @server.command("ifly.editor.promptText")
    def write_prompt(call: Call, argument: Any) -> Any:
        return plain(reports.prompt(call, argument if isinstance(argument, dict) else {}))

    @server.command("ifly.editor.answerText")
    def write_answer(call: Call, argument: Any) -> Any:
        return plain(reports.answer(call, parse(argument or {}, KnowledgeArguments)))

    @server.command("ifly.editor.insertion")
    def place_code(call: Call, argument: Any) -> Any:
        given = parse(argument or {}, InsertionArguments)
        lines = with_lf(given.text).split("\n")
        return plain(insertion(lines, given.line, with_lf(given.code), call.encoding))
