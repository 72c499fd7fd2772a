"""The MCP server, on standard input and output."""

import contextlib
import inspect
import threading
from functools import cache, partial
from pathlib import Path
from typing import Any

import anyio
import msgspec
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from ifly_ls import __version__
from ifly_ls.commands.session import Session
from ifly_ls.commands.table import Call, execute, table
from ifly_ls.core.background import in_background
from ifly_ls.core.errors import IflyError, InputError
from ifly_ls.core.records import nearest
from ifly_ls.core.text import printable
from ifly_ls.mcp.arguments import ROW_AND_COLUMN, coerced, with_position
from ifly_ls.mcp.confinement import confined
from ifly_ls.mcp.tools import LONGEST_ANSWER, TOOLS

_INDEX_SECONDS = 30  # an agent would rather wait than miss something, but its client gives up
_INSTRUCTIONS = (
    "Knows the repository at {root}, as it is on disk at each call. Start with `map`. Use `search` "
    "when you can describe code but not name it, `grep` for every row with some text, "
    "`references` for a name's callers, `outline` for a file, `read` for a file, a folder or a "
    "definition, and `knowledge` for "
    "questions that span code, documents and database schemas. "
    f"An answer has at most {LONGEST_ANSWER:,} characters, and says how to get the rest."
)
_LOCATIONS_ONLY = {"type": "boolean", "default": False, "description": "Leave out the code."}


def serve(session: Session, root: Path) -> None:
    async def list_tools(_: object, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(name) for name in TOOLS])

    async def call_tool(_: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        cancelled, failed = threading.Event(), False
        work = (session, root, params.name, params.arguments or {}, cancelled)
        try:
            text = await anyio.to_thread.run_sync(_answer, *work, abandon_on_cancel=True)
        except IflyError as error:
            text, failed = printable(str(error))[:LONGEST_ANSWER], True
        finally:
            cancelled.set()
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    server: Server[Any] = Server(
        "ifly-ls",
        version=__version__,
        instructions=printable(_INSTRUCTIONS.format(root=root)),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )

    async def run() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(run)


@cache
def _described(name: str) -> types.Tool:
    command = table()[f"ifly.{name}"]
    definitions = msgspec.json.schema(command.arguments)["$defs"]

    def inlined(schema: Any) -> Any:
        """Several agents' models cannot follow a $ref."""
        if isinstance(schema, list):
            return list(map(inlined, schema))
        if not isinstance(schema, dict):
            return schema
        schema = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
        return {key: inlined(value) for key, value in schema.items() if key != "title"}

    schema = inlined(definitions[command.arguments.__name__])
    if TOOLS[name].show_locations:
        schema["properties"]["locationsOnly"] = _LOCATIONS_ONLY
    if "position" in schema["properties"]:
        schema["properties"] |= ROW_AND_COLUMN
        schema["required"] = [field for field in schema["required"] if field != "position"]
    return types.Tool(
        name=name,
        description=(inspect.getdoc(command.run) or "") + TOOLS[name].hint,
        input_schema=schema,
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=name == "knowledge"),
    )


def _answer(
    session: Session, root: Path, name: str, arguments: Any, cancelled: threading.Event
) -> str:
    if name not in TOOLS:
        raise InputError(f"There is no tool {name}; did you mean {nearest(name, TOOLS)}?")
    tool, arguments = TOOLS[name], coerced(arguments, _described(name).input_schema)
    if "position" in _described(name).input_schema["properties"]:
        arguments = with_position(arguments)
    locations_only = arguments.pop("locationsOnly", None) if tool.show_locations else None
    if not isinstance(locations_only, bool | None):
        raise InputError("locationsOnly: expected true or false.")
    # An agent asks at once about what it has just written, and no watcher is that quick.
    catch_up = partial(session.workspace.wait_until_indexed, cancelled, rescan=True)
    with contextlib.suppress(TimeoutError):
        in_background(catch_up).result(_INDEX_SECONDS)
    call = Call(session, session.view(), cancelled=cancelled)
    call.view.check_rules()
    result = execute(call, f"ifly.{name}", confined(arguments, root))
    return tool.answer(result, bool(locations_only))
