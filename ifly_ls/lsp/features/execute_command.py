"""The table of commands, through `workspace/executeCommand`."""

from dataclasses import replace
from functools import partial
from typing import Any

from lsprotocol import types

from ifly_ls.commands.table import Call, execute, table
from ifly_ls.core.errors import InputError
from ifly_ls.lsp.server import Server


def register(server: Server) -> None:
    for name in table():
        server.command(name)(partial(_execute, name))

    @server.request(types.WORKSPACE_EXECUTE_COMMAND)
    def execute_command(call: Call, params: types.ExecuteCommandParams) -> Any:
        name, arguments, token = params.command, params.arguments or [None], params.work_done_token
        run = server.protocol.fm.commands.get(name) or partial(_execute, name)
        if len(arguments) > 1:
            raise InputError(f"arguments: {name} takes one object, not {len(arguments)} values.")

        def stream(text: str) -> None:
            server.protocol.notify("ifly/stream", {"token": token, "text": text})

        call = call if token is None else replace(call, stream=stream)
        return run(call, arguments[0])


def _execute(name: str, call: Call, argument: Any) -> Any:
    return execute(call, name, argument)
