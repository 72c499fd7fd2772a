import asyncio
import contextlib
import os
import time

import pytest
from lsprotocol import types
from pytest_lsp import ClientServerConfig

from tests.editors.shop import FILES
from tests.support.scripted_model import ScriptedModel
from tests.support.workspace import PROGRAM, configure, write

AUTOMATIC, INVOKED = (types.InlineCompletionTriggerKind[name] for name in ("Automatic", "Invoked"))


async def until(holds, seconds=30):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline, "Waited in vain."
        await asyncio.sleep(0.01)


class OpenFile:
    """One open file, in an editor that counts UTF-16 units."""

    def __init__(self, client, root, capabilities):
        self.client, self.root, self.capabilities = client, root, capabilities

    def open(self, path, source):
        self.uri, self.version = (self.root / path).as_uri(), 1
        self.before = source.split("$0")[0]
        item = types.TextDocumentItem(self.uri, "", 1, source.replace("$0", ""))
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    @property
    def position(self):
        rows = self.before.split("\n")
        return types.Position(len(rows) - 1, len(rows[-1].encode("utf-16-le")) // 2)

    @property
    def place(self):
        position = {"line": self.position.line, "character": self.position.character}
        return {"uri": self.uri, "position": position}

    def type(self, text):
        change = types.TextDocumentContentChangePartial(
            types.Range(self.position, self.position), text
        )
        self.before, self.version = self.before + text, self.version + 1
        document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def configure(self, **completion):
        params = types.DidChangeConfigurationParams({"ifly": {"completion": completion}})
        self.client.workspace_did_change_configuration(params)

    def request(self, trigger=AUTOMATIC, number=None):
        """Sent at once; gives a future of the items."""
        params = types.InlineCompletionParams(
            context=types.InlineCompletionContext(trigger),
            text_document=types.TextDocumentIdentifier(self.uri),
            position=self.position,
        )
        method = types.TEXT_DOCUMENT_INLINE_COMPLETION
        return asyncio.wrap_future(self.client.protocol.send_request(method, params, msg_id=number))

    async def ghost_text(self, trigger=AUTOMATIC):
        return "".join(item.insert_text for item in await self.request(trigger))

    async def menu(self):
        params = types.CompletionParams(types.TextDocumentIdentifier(self.uri), self.position)
        return await self.client.text_document_completion_async(params)

    async def execute(self, command, **argument):
        params = types.ExecuteCommandParams(command, [argument])
        return await self.client.workspace_execute_command_async(params)

    async def complete(self):
        return await self.execute("ifly.complete", **self.place)

    @property
    def messages(self):
        return [message.message for message in self.client.messages]


@pytest.fixture
def shop(tmp_path):
    write(tmp_path, FILES | {".gitignore": "private/\n"})
    configure('embedding.model = "none"')
    return tmp_path


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def editing(shop):
    @contextlib.asynccontextmanager
    async def start(ghost_text=True, **completion):
        config = ClientServerConfig(PROGRAM, server_env=dict(os.environ))
        client = await config.start()
        inline = types.InlineCompletionClientCapabilities() if ghost_text else None
        result = await client.initialize_session(
            types.InitializeParams(
                types.ClientCapabilities(
                    text_document=types.TextDocumentClientCapabilities(inline_completion=inline)
                ),
                root_uri=shop.as_uri(),
                initialization_options={"completion": completion},
            )
        )
        typist = OpenFile(client, shop, result.capabilities)
        try:
            await typist.execute("ifly.reindex")
            yield typist
        finally:
            await client.shutdown_session()
            await client.stop()

    return start
