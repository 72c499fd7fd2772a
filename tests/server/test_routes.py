"""What each route answers, from a real server on either store."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest

from ifly_ls.catalog.records import content_hash
from tests.catalog.samples import HANDBOOK, PROJECT, function
from tests.support.team_server import API, OWN, REST, TeamServer

DTO_FIELDS = {
    *("id", "repoUrl", "repoName", "repoType", "branch", "filePath", "fileName", "language"),
    *("isOpen", "isPublic", "startRow", "endRow", "score", "code", "codeLength", "codeVector"),
    "createTime",
}


def test_search_answers_in_the_originals_shape(ann):
    repository = ann.upload("key", PROJECT, repoName="app", repoUrl="https://a:pw@h.test/app.git")
    request = {"content": "expired refresh token", "pageSize": 1, "requestId": "r1"}
    extras = {"clientName": "x", "searchType": "ANY", "isSystemDefault": True, "repoIds": None}
    reply = ann.send(f"{API}/code/search", request | extras)
    page = reply["data"]
    assert reply["type"] == page["type"] == "CODE_SEARCH_GET_CODESEARCH_CODE_LIST"
    assert (page["requestId"], page["currentPage"], page["pageSize"]) == ("r1", 1, 1)
    assert page["total"] == page["count"] == page["totalPage"]
    (hit,) = page["content"]
    assert hit.keys() >= DTO_FIELDS
    assert (hit["filePath"], hit["repoUrl"]) == ("auth/tokens.py", "https://h.test/app.git")
    assert (repository["isOpen"], repository["isPublic"], repository["repoType"]) == (2, 0, 3)
    assert "requestId" not in ann.call(f"{API}/code/search", {"content": "token"})
    assert ann.search("token", currentPage=99) == ann.search("token", exceptRepoKeys=["key"]) == []


def test_every_listed_language_is_a_filter(ann):
    ann.upload("key", PROJECT | {"a.cs": "class A {\n  void RetryRequest() {\n  }\n}\n"})
    reply = ann.send(f"{API}/code/getLanguages")
    assert reply["type"] == "CODE_SEARCH_GET_CODESEARCH_LANGUAGE_LIST"
    assert {"Java", "Python", "C#", "Go"} <= set(reply["data"]["list"])
    for language, path in [("C#", "a.cs"), ("Go", "net/retry.go"), ("go", "net/retry.go")]:
        assert {hit["filePath"] for hit in ann.search("retry", languages=[language])} == {path}
    assert {".java", ".py"} <= set(ann.call(f"{REST}/rag/repoLangExtEnable?force=true"))


def test_uploads_add_change_delete_and_repeat(ann):
    key = {"repoKey": "key"}
    assert ann.call(f"{REST}/rag/repoKeyEnable", key) is True
    assert ann.call(f"{REST}/rag/repoKeyDialogEnable", key) is False
    ann.upload("key", {"a.py": function("ledger_a"), "b.py": function("ledger_b")})
    for _ in range(2):
        ann.upload("key", {"a.py": None, "src\\c.py": "def ledger_c():\r\n    pass\r\n"})
    hits = ann.call(f"{REST}/code/searchInRepo", key | {"searchContent": "ledger", "searchType": 0})
    assert sorted(hit["filePath"] for hit in hits) == ["b.py", "src/c.py"]
    assert ann.call(f"{REST}/rag/repoKeyEnable", key) is False
    assert ann.call(f"{REST}/rag/repoKeyEnable", key | {"force": True}) is True
    files = ann.call(f"{OWN}/collections/manifest", key)["files"]
    assert files["src/c.py"] == content_hash("def ledger_c():\n    pass\n")
    read = ann.call(f"{OWN}/collections/read", {"id": "key", "path": "b.py", "highlight": True})
    assert "".join(text for _, text in read["highlights"]) == read["text"] == function("ledger_b")
    assert ["k", "def"] in read["highlights"]


def test_a_clone_from_authorising_to_removal(ann, host, server):
    host.tokens["team/shop"] = "s3cret"
    url = host.commit("team/shop", PROJECT)

    def status(url=url):
        body = {"repoUrl": url, "branch": "main"}
        return ann.call(f"{REST}/rag/codeK/personal/init/status", body)["status"]

    assert (status(), status("ssh://127.0.0.1/a")) == (-4, -2)
    assert ann.call(f"{REST}/rag/codeK/personal/auth", {"repoUrl": "file:///a"})["status"] == -2
    id = ann.clone(url, branch="main", accessToken="wrong")["id"]
    assert status() == -3
    token = {"username": "ann", "selfGitToken": "s3cret"}
    assert ann.call(f"{REST}/rag/codeK/updateGitToken", token) is True
    assert ann.settled(id)["status"] == status() == 2
    assert host.seen[-1][1] == "ann:s3cret"

    host.commit("team/shop", {"cart.py": function("empty_the_cart")})
    assert ann.call(f"{REST}/codeknowledge/reVectorized", {"id": id, "isPublic": 1})["id"] == id
    ann.call(f"{REST}/codeknowledge/reVectorized", {"id": id})
    assert ann.settled(id)["isPublic"] == 1
    request = {"searchContent": "empty the cart", "searchType": 1, "knowledgeList": [{"id": id}]}
    assert ann.call(f"{REST}/code/searchInRepo", request)[0]["filePath"] == "cart.py"

    ann.upload("pushed", PROJECT)
    for route, body, names in [
        (f"{REST}/rag/codeK/codeKnowledgeList", {}, ["shop"]),
        (f"{API}/code/getUserRepos", {"repoName": "USH"}, ["pushed"]),
        (f"{API}/code/getUserRepos", {"pageSize": 1, "currentPage": 2}, ["pushed"]),
    ]:
        assert [r["repoName"] for r in ann.call(route, body)["content"]] == names
    ann.call(f"{OWN}/collections/remove", {"id": id})
    assert status() == -4
    log = server.log.read_text()
    assert id in log and not any(
        s in log for s in ("s3cret", ann.token, "empty the cart", "cart.py")
    )


def test_documents_are_added_one_by_one(ann):
    documents = [
        {"path": "handbook.md", "data": base64.b64encode(HANDBOOK.encode("gbk")).decode()},
        {"path": "note.txt", "text": "Backups are kept in the cellar."},
        {"path": "broken.pdf", "data": base64.b64encode(b"%PDF-1.7 and no more").decode()},
        {"path": ".env", "text": "KEY=1"},
    ]
    done = ann.call(f"{OWN}/documents/upload", {"name": "wiki", "documents": documents})
    assert done["added"] == ["handbook.md", "note.txt"]
    assert [failure["path"] for failure in done["failed"]] == ["broken.pdf", ".env"]
    listed = ann.call(f"{REST}/doc/knowledgeList", {})
    assert (listed["pageSize"], [c["name"] for c in listed["content"]]) == (100, ["wiki"])
    best = ann.call(f"{REST}/doc/search", {"searchContent": "发布", "knowledgeList": []})[0]
    assert (best["path"], best["title"]) == ("handbook.md", "Handbook")
    assert "每周二" in best["content"] and best["score"] > 0
    assert (
        ann.call(f"{OWN}/collections/remove", {"id": "wiki", "paths": ["note.txt"]})["files"] == 1
    )


def test_health_metrics_and_page_need_no_token(server, ann):
    me = httpx.get(f"{server.url}{OWN}/me", headers={"token": ann.token}, trust_env=False)
    assert me.json()["data"]["name"] == "ann"
    anyone = server.client(None)
    assert anyone.send("/healthz")["code"] == 200
    assert anyone.send("/nowhere")["code"] == 404
    assert anyone.send(f"{API}/code/search")["code"] == 405
    assert (
        f'ifly_requests_total{{route="{OWN}/me",status="200"}}' in anyone.http.get("/metrics").text
    )
    assert "default-src 'none'" in anyone.http.get("/").headers["content-security-policy"]
    paths = anyone.http.get("/openapi.json").json()["paths"]
    assert sum(path.startswith((API, REST)) for path in paths) == 17
    assert "ifly-ls user add" in server.log.read_text()


class Site(BaseHTTPRequestHandler):
    """A page, and a stand-in for SearXNG."""

    def do_GET(self):
        result = {"title": "Backoff", "url": "https://example.test/b", "content": "Wait longer."}
        page = "<title>Retries</title><article><p>Wait twice as long after each failure.</article>"
        is_search = self.path.startswith("/search")
        self.send_response(500 if "broken" in self.path else 200)
        self.send_header("Content-Type", "application/json" if is_search else "text/html")
        self.end_headers()
        self.wfile.write((json.dumps({"results": [result]}) if is_search else page).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with HTTPServer(("127.0.0.1", 0), Site) as site:
        threading.Thread(target=site.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


def test_the_web_routes(site, tmp_path):
    with TeamServer(tmp_path, config=f"web.searchUrl = '{site}'") as server:
        ann = server.user("ann")
        request = {"content": "retry", "searchType": "NATURE_LANGUAGE_TO_CODE"}
        assert ann.call(f"{API}/code/onlineSearch", request)[0]["title"] == "Backoff"
        page = ann.call(f"{API}/web/parseurl", {"url": f"{site}/page", "oper": 1})
        assert page["title"] == "Retries" and "twice as long" in page["content"]
        assert ann.send(f"{API}/web/parseurl", {"url": f"{site}/broken"})["code"] == 502
        assert ann.send(f"{API}/code/onlineSearch", {"content": "broken"})["code"] == 502
        upload = {"name": "web", "documents": [{"url": f"{site}/page"}]}
        assert ann.call(f"{OWN}/documents/upload", upload)["added"] == [f"{site}/page"]
