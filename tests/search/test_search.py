import time
from argparse import ArgumentParser
from pathlib import Path

import pytest

from ifly_ls.cli.subcommands import search
from ifly_ls.core.errors import IflyError, InputError
from ifly_ls.search import glossary, ranking
from tests.support.workspace import archive, configure, indexed, write
from tests.syntax import golden

FILES = archive(Path(__file__).with_name("project.txt").read_text("utf-8"))
FIRST_HITS = {
    "retry a failed request": "HttpClient.send_with_backoff",
    "the test for a failed request": "test_send_with_backoff",
    "delete a directory": "removeDir",
    "how is a header line split?": "ParseHeader",
    "ParseHeader": "ParseHeader",
    "parse_header": "ParseHeader",
    "Archive.close": "Archive.close",
    "HttpClient.close": "HttpClient.close",
    "压缩数据": "Archive.compress",
    "删除目录": "removeDir",
    "登录口令": "f1",
    "fs.unlinkSync(path.join(folder, name));": "removeDir",
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    write(root, FILES)
    return root


@pytest.fixture(scope="module")
def ask(root):
    with indexed(root, embedding={"model": "sentence-transformers/all-MiniLM-L6-v2"}) as ask:
        assert ask("ifly.status")["model"]
        yield ask


def paths(page):
    return [hit["filePath"] for hit in page["content"]]


@pytest.mark.parametrize("query", FIRST_HITS)
def test_first_hit(ask, query):
    assert ask("ifly.search", query=query)["content"][0]["symbol"] == FIRST_HITS[query]


def test_ranking_snapshot(ask):
    lines = []
    for query in FIRST_HITS:
        hits = ask("ifly.search", query=query, pageSize=3)["content"]
        lines += [
            query,
            *(f"  {h['filePath']}:{h['startRow']} {h['symbol']}".rstrip() for h in hits),
        ]
    golden.check("\n".join(lines) + "\n", Path(__file__).with_name("rankings.txt"))


def test_a_word_that_stands_once_is_found_first(ask):
    assert paths(ask("ifly.search", query="zebraquartz"))[0] == "docs/release.md"


def test_a_hit_is_exactly_its_rows(ask, root):
    for hit in ask("ifly.search", query="send the request and close", pageSize=50)["content"]:
        rows = FILES[hit["filePath"]].split("\n")[hit["startRow"] - 1 : hit["endRow"]]
        assert (hit["code"], hit["codeLength"]) == ("\n".join(rows), len("\n".join(rows)))
        assert hit["range"]["end"] == {"line": hit["endRow"] - 1, "character": len(rows[-1])}
        assert hit["uri"] == (root / hit["filePath"]).as_uri()
        assert -1 <= hit["codeVector"] <= 1 and hit["createTime"] > 10**12


def test_pages_add_up(ask):
    whole = ask("ifly.search", query="send the request and close", pageSize=100)
    pages = [
        ask("ifly.search", query="send the request and close", pageSize=2, currentPage=n)
        for n in range(1, 12)
    ]
    assert [hit for page in pages for hit in page["content"]] == whole["content"]
    assert whole["total"] == whole["count"] == len(whole["content"]) > 4
    assert pages[0]["totalPage"] == -(-whole["total"] // 2)


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"languages": ["Java"]}, {"files/Archive.java"}),
        ({"paths": ["net/**"], "languages": ["python"]}, {"net/client.py"}),
        ({"paths": ["*.java"]}, {"files/Archive.java"}),
        ({"paths": ["./files", "*a" * 200 + "*b"], "languages": ["java"]}, {"files/Archive.java"}),
        ({"paths": ["!files/"], "languages": ["java", "python"]}, {"net/client.py"}),
        ({"languages": ["cobol"]}, set()),
    ],
)
def test_filters_apply_before_paging(ask, filters, expected):
    assert (
        set(paths(ask("ifly.search", query="flush and close", pageSize=1, **filters))) == expected
    )


def test_similar_code_leaves_out_the_selection(ask, root):
    span = {"start": {"line": 15, "character": 0}, "end": {"line": 20, "character": 0}}
    hits = ask("ifly.similar", uri=(root / "net/client.py").as_uri(), range=span)["content"]
    symbols = [hit["symbol"] for hit in hits]
    assert "Archive.close" in symbols[:2] and "HttpClient.close" not in symbols


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({"query": " "}, "query"), ({"query": "x", "currentPage": 0}, "currentPage"), ({}, "query")],
)
def test_bad_input(ask, arguments, cause):
    with pytest.raises(InputError, match=cause):
        ask("ifly.search", **arguments)


@pytest.mark.parametrize("query", ["?!", "的", "the", "😀", "x " * 20_000, "长" * 5000])
def test_any_query_gets_a_page(ask, query):
    page = ask("ifly.search", query=query)
    assert len(page["content"]) == min(page["total"], 10)


def test_an_id_outlives_edits_elsewhere_and_tells_twins_apart(tmp_path):
    twin = "def area(box):\n    wide = box.w\n    high = box.h\n    return wide * high\n\n\n"
    ids = []
    with indexed(tmp_path) as ask:
        for start in ("", "import math\n\n\n"):
            write(tmp_path, {"a.py": start + twin * 2})
            ask("ifly.reindex")
            hits = ask("ifly.search", query="area")["content"][:2]
            ids.append([hit["id"] for hit in sorted(hits, key=lambda hit: hit["startRow"])])
    assert ids[0] == ids[1] and len(set(ids[0])) == 2


def test_keywords_alone(root):
    with indexed(root, embedding={"model": "none"}) as ask:
        page = ask("ifly.search", query="split a header line")
    assert page["content"][0]["symbol"] == "ParseHeader"
    assert page["content"][0]["codeVector"] is None
    assert "keywords" in page["notices"][0]


def test_deep_search_rescores_the_same_hits(ask, root):
    query = "shrink bytes to save space"
    model = {"model": "sentence-transformers/all-MiniLM-L6-v2"}
    with indexed(root, search={"deep": True}, embedding=model) as deep:
        page = deep("ifly.search", query=query, pageSize=50)
    plain = {
        hit["id"]: hit["score"] for hit in ask("ifly.search", query=query, pageSize=50)["content"]
    }
    assert "deep" not in str(page["notices"])
    assert {hit["id"] for hit in page["content"]} == set(plain)
    assert page["content"][0]["symbol"] == "Archive.compress"
    assert page["content"][0]["score"] > plain[page["content"][0]["id"]]


def test_a_failed_reranker_is_tried_again_after_a_while(root, monkeypatch):
    faults = iter(["first", "second"])

    def download():
        raise IflyError(next(faults))

    monkeypatch.setattr("ifly_ls.commands.session.Reranker", download)
    monkeypatch.setattr("ifly_ls.commands.session._RETRY_SECONDS", 3600)
    with indexed(root, search={"deep": True}, embedding={"model": "none"}) as ask:
        for _ in range(2):
            assert "first" in ask("ifly.search", query="save space")["notices"][-1]
        ask.session.reranker.ended -= 3601
        assert "second" in ask("ifly.search", query="save space")["notices"][-1]


def test_the_command_line_outwaits_the_rerankers_download(root, monkeypatch, capsys):
    def slow_download():
        time.sleep(0.3)
        raise IflyError("it has ended")

    monkeypatch.setattr("ifly_ls.commands.session.Reranker", slow_download)
    monkeypatch.setattr("ifly_ls.commands.search._RERANKER_SECONDS", 0)
    configure('embedding.model = "none"')
    search.configure(parser := ArgumentParser())
    search.run(parser.parse_args(["save space", "--deep", "--root", str(root)]))
    assert "not applied: it has ended" in capsys.readouterr().err


def test_chinese_is_split_into_dictionary_words():
    assert glossary.segment("把文件的内容删除") == ["文件", "内容", "删除"]


def test_a_tiny_project_whose_cosines_are_all_negative(tmp_path, monkeypatch):
    real = ranking.cosines_of
    monkeypatch.setattr(ranking, "cosines_of", lambda *given: -abs(real(*given)) - 0.01)
    write(tmp_path, {"a.py": "def pelican_quota():\n    return 7\n"})
    with indexed(tmp_path) as ask:
        hits = ask("ifly.search", query="pelican_quota")["content"]
    assert [hit["symbol"] for hit in hits] == ["pelican_quota"]
