from itertools import pairwise

from tests.knowledge.user import soon
from tests.support import web
from tests.support.git_host import git
from tests.support.team_server import API, OWN
from tests.team.relay import Relay, held, repositories

SAVED = [".gitignore", "auth/tokens.py", "cart/totals.py"]


def counts(result):
    return result["uploaded"], result["deleted"], result["unchanged"]


def test_only_what_changed_is_sent_and_never_a_secret(user, account, site):
    relay = Relay(site, account)
    user.configure(team={"url": site.url})
    user.write({"crlf.py": "# 中文\r\nx = 1\r\n".encode("gbk"), "odd\tname.py": "y = 2\n"})
    done = user.run("push")
    assert done.stdout == "shop: 5 uploaded, 0 deleted, 0 unchanged.\n"
    assert "odd" in done.stderr and "hunter2" not in str(relay.batches)
    assert account.search("expired refresh token")[0]["filePath"] == "auth/tokens.py"

    user.write(
        {"auth/clock.py": None, "cart/totals.py": "def grand_total(): ...\n", "new.py": "z = 3\n"}
    )
    user.write({".gitignore": "private/\nauth/tokens.py\n"})
    assert counts(user.json("push")) == (3, 2, 1)
    assert held(account) == [".gitignore", "cart/totals.py", "crlf.py", "new.py"]
    assert counts(user.json("push")) == (0, 0, 4) and len(relay.batches) == 2
    assert counts(user.json("push", "--force")) == (4, 0, 0)


def test_what_is_withheld_or_hidden_is_named_by_every_way_up(user, account):
    text = 'host = "db"\npassword = "Xk7mQ2vLp9Rt"\n\ndb_password = "Rt9pLv2Qm7kX"\n'
    environments = [f"app{n:02}/.env" for n in range(12)]
    user.write(dict.fromkeys(["settings.py", "docs/setup.md", *environments], text))
    withheld = [
        f"{path} was withheld: it may hold credentials." for path in [".env", *environments]
    ]
    hidden = [
        f"{path}: a value was hidden in rows 2, 4." for path in ("docs/setup.md", "settings.py")
    ]
    assert user.run("push").stderr.splitlines() == [f"ifly-ls: {n}" for n in withheld + hidden]
    (notice,) = user.json("docs", "add", "notes", "docs")["notices"]
    assert notice.endswith("setup.md: a value was hidden in rows 2, 4.")
    records = [{"repoKey": "k", "path": path, "content": text} for path in (".env", "settings.py")]
    assert account.call(f"{API}/rag/incbatchload", records)["notices"] == [withheld[0], hidden[1]]


async def test_an_editor_says_what_its_uploads_withheld(user, account):
    user.run("push", "--consent", "yes")
    async with user.editor() as editor:
        await soon(lambda: ".env was withheld" in str(editor.messages))
    assert ".env" not in held(account)


def test_batches_are_paced_and_a_cut_off_upload_goes_on_where_it_stopped(user, account, site):
    busy = web.json_page({"code": 429, "msg": "Busy."}, 429, Retry_After="0")
    relay = Relay(site, account, {2: busy, 4: lambda exchange: None})
    user.configure(team={"url": site.url})
    user.write({f"many/m{n}.py": f"value = {n}\n" for n in range(156)})
    assert "100 of 160 files are there" in user.run("push", code=1).stderr
    assert min(later - earlier for earlier, later in pairwise(relay.times)) >= 0.2
    assert counts(user.json("push")) == (60, 0, 100)
    assert [len(batch) for batch in relay.batches] == [50, 50, 50, 50, 50, 10]
    assert len(held(account)) == 160


def test_the_key_follows_remote_and_branch_and_a_subfolder_keeps_to_its_part(user, account):
    git(user.root, "init", "--initial-branch", "main")
    git(user.root, "remote", "add", "origin", "git@host.test:team/shop")
    keys = user.json("push")["repoKeys"]

    git(user.root, "remote", "set-url", "origin", "ssh://git@HOST.test/team/shop.git")
    user.write({"auth/clock.py": None})
    part = user.json("push", "--root", "auth")
    assert (part["repoKeys"], counts(part), held(account)) == (keys, (0, 1, 1), SAVED)

    git(user.root, "symbolic-ref", "HEAD", "refs/heads/next")
    assert user.json("push")["repoKeys"] != keys
    assert {(r["name"], r["branch"], r["repoUrl"]) for r in repositories(account)} == {
        ("shop", branch, "https://host.test/team/shop.git") for branch in ("main", "next")
    }


def test_each_fault_says_what_to_do(user, account, monkeypatch):
    monkeypatch.setenv("IFLY_LS_TEAM_TOKEN", "wrong-token")
    refusal = user.run("push", code=1).stderr
    assert "refused the token in IFLY_LS_TEAM_TOKEN" in refusal and "wrong-token" not in refusal
    monkeypatch.delenv("IFLY_LS_TEAM_TOKEN")
    assert "set the variable IFLY_LS_TEAM_TOKEN" in user.run("push", code=1).stderr
    user.configure()
    assert "set team.url" in user.run("push", code=2).stderr


def committed(user):
    git(user.root, "init", "--initial-branch", "main")
    git(user.root, "remote", "add", "origin", "git@host.test:team/shop")
    git(user.root, "add", "--all")
    git(user.root, "commit", "-m", "Start")


def test_text_of_every_kind_is_sent_and_only_what_was_deleted_is_deleted(user, account):
    kinds = {"README.md": "# Shop", "Makefile": "all:", "db/schema.sql": "SELECT 1", "big.txt": "a"}
    user.write(kinds | {"logo.png": b"\x89PNG\0"})
    committed(user)
    user.run("push")
    everything = sorted([*kinds, *SAVED, "auth/clock.py"])
    assert held(account) == everything

    git(user.root, "sparse-checkout", "set", "cart")
    user.write({"big.txt": "word\n" * 600_000, "Makefile": None})
    assert not (user.root / "auth").exists()
    assert "big.txt was left out (oversized" in user.run("push").stderr
    assert set(everything) - set(held(account)) == {"Makefile"}


def test_a_repository_removed_during_a_push_stays_removed(user, account, site):
    def remove_first(exchange):
        account.call(f"{OWN}/collections/remove", {"id": "shop"})
        return relay.forward(exchange)

    relay = Relay(site, account, {2: remove_first})
    user.configure(team={"url": site.url})
    user.write({f"many/m{n}.py": f"value = {n}\n" for n in range(60)})
    assert "removed from the team server during the push" in user.run("push", code=1).stderr
    assert repositories(account) == []


def test_a_name_means_the_current_branch_and_no_branch_competes_with_the_workspace(user, account):
    committed(user)
    user.run("push")
    git(user.root, "switch", "-c", "next")
    user.write({"auth/tokens.py": None})
    assert "next of shop has not been pushed" in user.run("repo", "share", "shop", code=2).stderr
    hits = user.json("search", "validate_refresh_token")["content"]
    assert "auth/tokens.py" not in [hit["filePath"] for hit in hits]

    user.run("push")
    user.run("repo", "share", "shop")
    assert {r["branch"]: r["isPublic"] for r in repositories(account)} == {"main": 0, "next": 1}
    assert (
        user.run("repo", "remove", "shop", "--branch", "main").stdout
        == "Removed shop, branch main.\n"
    )


def test_credentials_and_exclusions_stay_here_from_any_folder(user, account, site):
    relay = Relay(site, account)
    user.configure(team={"url": site.url})
    user.write(
        {
            ".ifly-ls.toml": 'index.exclude = ["./auth/customer/"]',
            ".iflyignore": "auth/plans.md",
            "auth/customer/list.py": "hunter2 = 1",
            "auth/plans.md": "hunter2",
            "auth/settings.py": 'DATABASE_PASSWORD = "hunter2-Zq8v1x"\n',
            "secrets/database.txt": "hunter2",
        }
    )
    committed(user)
    for folder in ("auth/customer", "secrets", "auth"):
        user.run("push", "--root", folder)
    assert held(account) == ["auth/clock.py", "auth/settings.py", "auth/tokens.py"]
    assert counts(user.json("push")) == (4, 0, 3)
    assert "hunter2" not in str(relay.batches)
    assert account.search("DATABASE_PASSWORD")[0]["code"] == 'DATABASE_PASSWORD = "<hidden>"'

    git(user.root, "sparse-checkout", "set", "auth")
    user.write({".iflyignore": "auth/plans.md\ncart/"})
    assert counts(user.json("push"))[:2] == (1, 1) and "cart/totals.py" not in held(account)


def test_a_push_that_cannot_see_every_file_sends_and_deletes_nothing(user, account, monkeypatch):
    user.run("push")
    before = held(account)
    for rules in ("auth/.ifly-ls.toml", ".ifly-ls.toml"):
        user.write({rules: '[index]\nexclude = ["cust', "new.py": "x = 1"})
        refusal = user.run("push", code=2).stderr
        assert f"shop/{rules}" in refusal and "line 2" in refusal
        user.write({rules: None})
    monkeypatch.setenv("HOME", str(user.root))
    monkeypatch.setenv("IFLY_LS_CACHE", str(user.home / "emptied"))
    assert "home folder" in user.run("push", code=2).stderr
    assert held(account) == before


def test_what_the_first_release_pushed_from_an_ssh_remote_stays_the_one_copy(user, account):
    committed(user)
    git(user.root, "remote", "set-url", "origin", "ssh://git@host.test/team/shop.git")
    key = "6c5e77a95e0cb571022cefc8653c67f1"
    account.upload(key, {"old.py": "def deleted_since(): ...\n"}, repoName="shop", branch="main")
    assert "old.py" not in user.run("search", "deleted_since", "--json").stdout
    assert user.json("push")["repoKeys"] == [key] and len(repositories(account)) == 1
    assert held(account) == sorted([*SAVED, "auth/clock.py"])
