import itertools
from contextlib import ExitStack, closing

import pytest

from ifly_ls.catalog.catalog import Catalog, open_store
from ifly_ls.catalog.stores.sqlite import SqliteStore
from tests.support.databases import postgres
from tests.support.git_host import GitHost
from tests.support.team_server import TeamServer

_numbers = itertools.count()


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    with GitHost(tmp_path_factory.mktemp("host")) as host:
        yield host


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def server(request, tmp_path_factory, host):
    """It may fetch from the git host and from nothing else on this machine."""
    with ExitStack() as stack:
        url = (
            stack.enter_context(postgres("fsync=off")).url if request.param == "postgres" else None
        )
        allowed = [host.url("").split("/")[2]]
        server = stack.enter_context(
            TeamServer(tmp_path_factory.mktemp("team"), url, allow=allowed)
        )
        store = open_store(url) if url else SqliteStore(server.folder / "data" / "catalog.sqlite")
        server.users = stack.enter_context(closing(Catalog(store))).users
        yield server


@pytest.fixture
def member(server):
    """Makes clients for users of enterprises that no other test shares."""
    suffix = next(_numbers)
    return lambda name, enterprise="acme": server.client(
        server.users.add(name, f"{enterprise}{suffix}")
    )


@pytest.fixture
def ann(member):
    return member("ann")
