import pytest

from tests.support.workspace import indexed, write


@pytest.mark.parametrize("text", ["ＯＡｕｔｈ", "使用ＯＡｕｔｈ登录", "使用OAuth登录"])
def test_a_name_is_found_in_full_width_letters_and_among_chinese(tmp_path, text):
    write(tmp_path, {"login.md": f"{text}\n", "other.md": "Refunds take a week.\n"})
    with indexed(tmp_path, embedding={"model": "none"}) as ask:
        for query in ("oauth", "OAuth", "ｏａｕｔｈ"):
            page = ask("ifly.search", query=query)
            assert ([hit["filePath"] for hit in page["content"]], page["notices"][1:]) == (
                ["login.md"],
                [],
            )
