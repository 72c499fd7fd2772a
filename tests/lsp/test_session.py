"""A whole session with the capabilities of real editors, through pytest-lsp."""

import asyncio

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

from tests.support.workspace import PROGRAM, write

FILES = {
    "shop/base.py": "class Service:\n    def connect(self, address):\n        pass\n",
    "shop/orders.py": """\
        import json
        from shop.base import Service

        class Orders(Service):
            def cancel_order(self, number):
                $0return json.dumps(number)
        """,
}


@pytest_lsp.fixture(config=ClientServerConfig(server_command=[*PROGRAM, "--stdio"]))
async def client(lsp_client: LanguageClient):
    yield
    await lsp_client.shutdown_session()


@pytest.mark.parametrize("kind", ["neovim", "visual-studio-code"])
async def test_a_session(client, tmp_path, kind):
    async def ask(name, *arguments):
        params = types.ExecuteCommandParams(name, list(arguments))
        return await client.workspace_execute_command_async(params)

    cursor = write(tmp_path, FILES)
    folders = [types.WorkspaceFolder(tmp_path.as_uri(), "shop")]
    options = {"context": {"budget": 900, "templte": "en"}}
    offered = await client.initialize_session(
        types.InitializeParams(
            client_capabilities(kind), workspace_folders=folders, initialization_options=options
        )
    )
    assert offered.capabilities.text_document_sync.change == types.TextDocumentSyncKind.Incremental
    assert offered.capabilities.workspace.workspace_folders.change_notifications
    assert "ifly.context" in offered.capabilities.execute_command_provider.commands

    counts = await ask("ifly.reindex")
    assert (counts["added"], counts["modified"], counts["deleted"], counts["files"]) == (2, 0, 0, 2)
    text = (tmp_path / "shop/orders.py").read_text()
    item = types.TextDocumentItem(cursor["uri"], "python", 1, text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    context = await ask("ifly.context", cursor)
    assert "def connect(self, address)" in context["imports"] and len(context["prompt"]) <= 900
    outline = await ask("ifly.outline", {"uri": cursor["uri"]})
    assert outline["imports"] == [
        {"module": "json", "filePath": None},
        {"module": "shop.base", "filePath": "shop/base.py"},
    ]
    assert [(c["name"], c["bases"]) for c in outline["classes"]] == [("Orders", ["Service"])]
    page = await ask("ifly.search", "cancel an order")
    assert page["content"][0]["filePath"] == "shop/orders.py" and page["ready"]
    symbols = await client.workspace_symbol_async(types.WorkspaceSymbolParams("cancel_order"))
    assert (symbols[0].name, symbols[0].location.uri) == ("Orders.cancel_order", cursor["uri"])
    assert symbols[0].kind == types.SymbolKind.Method
    symbols = await client.workspace_symbol_async(types.WorkspaceSymbolParams("Service"))
    assert (symbols[0].name, symbols[0].kind) == ("Service", types.SymbolKind.Class)
    assert {"java", "vue", "csharp"} <= set((await ask("ifly.languages"))["list"])

    metrics = (await ask("ifly.status"))["metrics"]
    assert (
        metrics["command_ACTION:OPEN_DOCUMENT"] == metrics["command_CODE:COMPLETE"] == {"count": 1}
    )
    assert metrics["treeSitter_analyzeFileInfo"]["p95Ms"] > 0
    assert ["context.template" in message.message for message in client.messages] == [True]

    def is_over(reports):
        return isinstance(reports[-1], types.WorkDoneProgressEnd)

    while not all(reports and is_over(reports) for reports in client.progress_reports.values()):
        await asyncio.sleep(0.05)
    assert "Indexing shop" in [reports[0].title for reports in client.progress_reports.values()]
