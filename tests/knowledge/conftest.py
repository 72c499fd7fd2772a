import pytest

from tests.knowledge.user import User
from tests.support.web import Site


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


@pytest.fixture
def site():
    with Site() as site:
        yield site
