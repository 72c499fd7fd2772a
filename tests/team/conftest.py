import itertools

import pytest

from tests.knowledge.conftest import site, user
from tests.support.team_server import TeamServer

__all__ = ["site", "user"]
_NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with TeamServer(tmp_path_factory.mktemp("team")) as server:
        yield server


@pytest.fixture
def enterprise():
    return f"enterprise{next(_NUMBERS)}"


@pytest.fixture
def account(server, user, enterprise, monkeypatch):
    """The user's own view of the server, which their configuration now names."""
    client = server.user(f"ann of {enterprise}", enterprise)
    monkeypatch.setenv("IFLY_LS_TEAM_TOKEN", client.token)
    user.configure(team={"url": server.url})
    return client
