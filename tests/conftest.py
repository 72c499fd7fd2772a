import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.fuzzing import ROUNDS
from tests.support.workspace import configure

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
settings.register_profile(
    "seeded",
    max_examples=20 * ROUNDS,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_users_folders(tmp_path_factory):
    """For fixtures that outlive one test. Only the downloaded models are shared with the user."""
    with pytest.MonkeyPatch.context() as patch:
        _point_at(tmp_path_factory.mktemp("ifly"), patch)
        yield


@pytest.fixture(autouse=True)
def _own_folders(tmp_path_factory, monkeypatch):
    _point_at(tmp_path_factory.mktemp("ifly"), monkeypatch)


def _point_at(home, patch):
    patch.setenv("IFLY_LS_CACHE", str(home / "cache"))
    patch.setenv("IFLY_LS_DATA", str(home / "data"))
    patch.setenv("IFLY_LS_CONFIG", str(home / "config.toml"))
    configure()
