"""Servers and databases that die. What was acknowledged is searchable afterwards, once."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest

from tests.catalog.samples import PROJECT, function
from tests.support.databases import postgres
from tests.support.git_host import GitHost
from tests.support.team_server import API, REST, TeamServer, eventually


@pytest.fixture
def pair(tmp_path):
    with (
        postgres() as database,
        TeamServer(tmp_path / "one", database.url) as one,
        TeamServer(tmp_path / "two", database.url) as two,
    ):
        yield database, one, two


@contextmanager
def uploading(clients):
    """Each client sends batches of two files, and searches, without pause. Gives what was taken."""
    acknowledged, stop, numbers = [], threading.Event(), itertools.count()

    def upload(client):
        while not stop.wait(0.02):
            names = [f"ledger_{next(numbers)}_{half}" for half in "ab"]
            batch = [{"repoKey": "key", "path": f"{n}.py", "content": function(n)} for n in names]
            try:
                code = client.send(f"{API}/rag/incbatchload", batch)["code"]
                acknowledged.extend(names if code == 200 else [])
                assert {code, client.send(f"{API}/code/search", {"content": "ledger"})["code"]} <= {
                    200,
                    503,
                }
            except httpx.TransportError:
                continue

    with ThreadPoolExecutor(len(clients)) as threads:
        running = [threads.submit(upload, client) for client in clients]
        try:
            yield acknowledged
        finally:
            stop.set()
        for thread in running:
            thread.result()


def wait_for_more(acknowledged):
    goal = len(acknowledged) + 12
    eventually(lambda: len(acknowledged) >= goal)


def assert_searchable_once(client, names):
    assert client.searchable("key")["files"] >= len(names)
    for name in names:
        hits = client.search(name, paths=[f"{name}.py"])
        assert [hit["symbol"] for hit in hits] == [name]


def test_one_of_two_servers_is_killed_during_uploads(pair):
    _, one, two = pair
    token = one.add_user("ann")
    with uploading([one.client(token), one.client(token), two.client(token)]) as acknowledged:
        wait_for_more(acknowledged)
        one.kill()
        wait_for_more(acknowledged)
    assert_searchable_once(two.client(token), acknowledged)


def test_postgres_crashes_under_load(pair):
    database, one, two = pair
    clients = [server.client(token) for token in [one.add_user("ann")] for server in (one, two)]
    with uploading(clients) as acknowledged:
        wait_for_more(acknowledged)
        database.stop()
        assert clients[0].send("/healthz")["code"] == 503
        database.start()
        wait_for_more(acknowledged)
    for client in clients:
        eventually(lambda client=client: client.send("/healthz")["code"] == 200)
        assert_searchable_once(client, acknowledged)
    assert "pa55word" not in one.log.read_text()


def test_the_other_server_finishes_a_clone(pair, tmp_path):
    _, one, two = pair
    two.kill()  # so that the first one takes the job
    token = one.add_user("ann")
    with GitHost(tmp_path / "host") as host:
        host.tokens["app"] = "s3cret"
        host.flowing.clear()
        request = {"repoUrl": host.commit("app", PROJECT), "accessToken": "s3cret"}
        id = one.client(token).call(f"{REST}/rag/codeK/personal/auth", request)["id"]
        assert host.sending.wait(60)
        requests = len(host.seen)
        two.start()
        assert two.client(token).search("retry") == []
        assert len(host.seen) == requests  # the job is taken, so the second server leaves it
        one.kill()
        host.flowing.set()
        assert two.client(token).settled(id)["state"] == "ready"
    symbols = [hit["symbol"] for hit in two.client(token).search("RetryRequest")]
    assert symbols.count("RetryRequest") == 1


def test_a_lone_server_goes_on_after_a_kill(tmp_path):
    with TeamServer(tmp_path / "one") as server, GitHost(tmp_path / "host") as host:
        ann = server.user("ann")
        host.flowing.clear()
        request = {"repoUrl": host.commit("app", PROJECT)}
        id = ann.call(f"{REST}/rag/codeK/personal/auth", request)["id"]
        with uploading([server.client(ann.token)]) as acknowledged:
            assert host.sending.wait(60)
            wait_for_more(acknowledged)
            server.kill()
        host.flowing.set()
        server.start()
        assert ann.settled(id)["files"] == 3
        assert_searchable_once(ann, acknowledged)
