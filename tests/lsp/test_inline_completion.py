from tests.editors.shop import FILES, SUGGESTED, TYPED
from tests.support.lsp import eventually, position, span


def test_beside_a_menu_grey_text_extends_the_selected_item(editor, tmp_path):
    uri, line = (tmp_path / "shop/refund.py").as_uri(), f"        {TYPED}"
    editor.add(tmp_path, FILES)
    editor.open(uri, FILES["shop/refund.py"] + line)
    word = span(6, line.index("Look"), 6, len(line))

    def beside(item):
        place = {"textDocument": {"uri": uri}, "position": position(6, len(line))}
        context = {"triggerKind": 2, "selectedCompletionInfo": {"text": item, "range": word}}
        return editor.request("textDocument/inlineCompletion", context=context, **place)

    extended = eventually(lambda: beside("LookupError"))
    assert extended == [{"insertText": f"Look{SUGGESTED}", "range": word}]
    assert beside("Lookahead") == []
