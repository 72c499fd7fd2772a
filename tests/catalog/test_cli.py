"""`ifly-ls repo` and `ifly-ls catalog`, as a user runs them."""

import json
import os
import shutil
import subprocess

import pytest

from tests.catalog.samples import PROJECT, function
from tests.support.git_host import git
from tests.support.team_server import PROGRAM


@pytest.fixture
def run(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "here.py").write_text(function("refresh_local_token"))

    def run(*arguments, code=0, stdin="", **variables):
        done = subprocess.run(
            [*PROGRAM, *arguments],
            cwd=tmp_path / "work",
            env=os.environ | variables,
            input=stdin,
            capture_output=True,
            text=True,
        )
        assert done.returncode == code, done.stderr
        assert "s3cret" not in done.stdout + done.stderr
        assert not code or len(done.stderr.splitlines()) == 1
        return json.loads(done.stdout) if "--json" in arguments else done.stdout + done.stderr

    return run


def found(run, *options):
    hits = run("search", "refresh token", "--json", *options)["content"]
    return {hit["filePath"] for hit in hits} & {"here.py", "auth/tokens.py", "moved.py"}


def test_the_life_of_a_repository(run, host, tmp_path):
    host.tokens["team/app"] = "s3cret"
    url = host.commit("team/app", PROJECT)
    assert "not added" in run("repo", "status", url)
    assert "No repositories yet" in run("repo", "list")
    assert found(run) == {"here.py"}
    assert not (tmp_path / "data").exists()

    assert "token missing or refused" in run("repo", "add", url, code=1)
    assert run("repo", "status", "app", "--json")["status"] == -3
    assert "app: ready" in run("repo", "token", "app", stdin="s3cret\n")
    assert found(run) == {"here.py"}
    assert found(run, "--repo", "app") == {"auth/tokens.py"}
    assert found(run, "--repo", "app", "--repo", ".") == {"auth/tokens.py", "here.py"}

    host.commit("team/app", {"auth/tokens.py": None, "moved.py": PROJECT["auth/tokens.py"]})
    assert run("repo", "reindex", url, "--json")["files"] == 3
    shutil.rmtree(tmp_path / "cache")
    assert found(run, "--repo", "*") == {"moved.py", "here.py"}
    assert run("repo", "list").splitlines()[1].split()[:4] == ["app", "ready", "3", "main"]
    assert run("repo", "remove", "app") == "Removed app.\n"
    assert "no repository app" in run("search", "token", "--repo", "app", code=2)


def test_bad_input_is_named(run, host):
    url = host.commit("app", PROJECT)
    assert "Unsupported protocol" in run("repo", "add", "ssh://a:s3cret@127.0.0.1/a", code=2)
    assert "unsupported protocol" in run("repo", "status", "ssh://a:s3cret@127.0.0.1/a")
    assert "branch" in run("repo", "add", url, "--branch=--upload-pack=id", code=2)
    assert "tokenEnv" in run("repo", "add", url, "--token-env", "s3cret", code=2)
    assert host.seen == []
    assert "branch gone" in run("repo", "add", url, "--branch", "nope", code=1)
    run("repo", "add", url, "--branch", "main")
    assert "nope" not in (listed := run("repo", "list"))
    assert "app@main" not in listed
    assert "no repository 'other'" in run("repo", "reindex", "other", code=2)


def test_a_killed_clone_is_pending_and_goes_on(run, host, tmp_path):
    url = host.commit("app", PROJECT)
    git(tmp_path / "work", "init", "-q", "-b", "main")
    git(tmp_path / "work", "remote", "add", "origin", url)
    host.flowing.clear()
    with subprocess.Popen([*PROGRAM, "repo", "add"], cwd=tmp_path / "work") as adding:
        try:
            assert host.sending.wait(60)
            assert "app: indexing" in run("repo", "status")
        finally:
            adding.kill()
    assert "app: pending" in run("repo", "status")
    host.flowing.set()
    assert "app: ready" in run("repo", "reindex")


def test_backing_up_and_moving(run, host, tmp_path, database_server):
    run("repo", "add", host.commit("app", PROJECT), "--token-env", "T", T="s3cret")
    run("user", "add", "ann", "--enterprise", "acme")
    backup = tmp_path / "restored" / "catalog.sqlite"
    backup.parent.mkdir()
    run("catalog", "backup", backup)
    assert "exists already" in run("catalog", "backup", backup, code=2)
    assert "ready" in run("repo", "list", IFLY_LS_DATA=str(backup.parent))

    url = database_server.new_database()
    said = run("catalog", "move", "--database", url)
    assert "users: 1, collections: 1, files: 3" in said and "IFLY_LS_SECRET_KEY" in said
    assert "Collections indexed: 1" in said
    assert run("user", "list", "--json", "--database", url)["users"][0]["name"] == "ann"

    (tmp_path / "config.toml").write_text("embedding.model = 'none'")
    assert "catalog rebuild" in run("serve", "--port", "0", "--database", url, code=1)
    assert "Collections indexed: 1" in run("catalog", "rebuild", "--database", url)
