import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ifly_ls.core import layers
from ifly_ls.core.text import decode, inert
from ifly_ls.core.uris import canonical, path_of
from tests.support.workspace import cli_json


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("// Größe\n", "latin-1"),
        ("# configuração\n", "latin-1"),
        ("# créé par Zoë, 20 °C\n", "latin-1"),
        ("# “quoted” – 5 €\n", "cp1252"),
        ("# 用户\n", "gbk"),
        ("// 注文を取り消す\n", "shift_jis"),
        ("// 取消訂單並退款\n", "big5"),
        ("// 주문을 취소한다\n", "euc-kr"),
        ("// Отменить заказ\n", "cp1251"),
        ("# 获取user的id列表\n", "gbk"),
        ("# 返回结果\n" + "total = price * count\n" * 50, "gbk"),
        ("# 密码\n", "gbk"),
        ("x = '😀'\n", "utf-16-le"),
        ("x = '😀'\n", "utf-32"),
    ],
)
def test_the_encoding_is_told_from_the_bytes(text, codec):
    assert decode(text.encode(codec)) == text


def test_a_set_encoding_is_for_files_that_are_not_unicode(tmp_path):
    (tmp_path / "old.py").write_bytes("agreed = '是'\n".encode("gbk"))
    (tmp_path / "new.py").write_bytes("agreed = '好'\n".encode())

    def seen():
        hits = cli_json("search", "agreed", "--root", tmp_path)["content"]
        prompt = cli_json("context", "old.py:1", cwd=tmp_path)
        return {hit["code"].strip() for hit in hits}, prompt["prefixCode"]

    (tmp_path / ".ifly-ls.toml").write_text("index.encoding = 'latin1'")
    assert seen() == ({"agreed = 'ÊÇ'", "agreed = '好'"}, "agreed = 'ÊÇ'")
    (tmp_path / ".ifly-ls.toml").write_text("index.encoding = 'GB2312'")
    assert seen() == ({"agreed = '是'", "agreed = '好'"}, "agreed = '是'")


@pytest.mark.parametrize("name", ["gbkk", "", "base64", "unicode_escape", "utf-7", "a\0"])
def test_an_encoding_that_no_file_has_is_refused(name):
    settings, (fault,) = layers.load(None, {"index": {"encoding": name}})
    assert settings.index.encoding == "auto" and "index.encoding cannot be" in fault


def test_one_damaged_byte_does_not_change_the_encoding():
    assert decode("# 结算发票并退款".encode() + b"\xff") == "# 结算发票并退款\ufffd"


@given(st.binary())
def test_any_bytes_give_valid_text_with_lf(data):
    assert b"\r" not in decode(data).encode()


def test_inert_text_cannot_drive_a_terminal():
    assert inert("a\x1b]0;b\x07\tc\n\x9b\udcff") == "a ]0;b \tc\n \ufffd"


@example("file:///", "/a:")
@example("file://", "host/share")
@example("file://", ":/0")
@example("file:///", "0:")
@example("file://", "é/share")
@given(
    st.sampled_from(["file:", "file://", "file:///", "file:///c:", ""]),
    st.text("/.%0e9:aé#\0 \ud800"),
)
def test_a_canonical_uri_is_stable_and_names_the_same_file(start, rest):
    uri = canonical(start + rest)
    assert (canonical(uri), path_of(uri)) == (uri, path_of(start + rest))
