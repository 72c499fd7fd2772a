import os
import re

import pytest

from ifly_ls.core.folders import cache_folder
from ifly_ls.knowledge.git import commit_index
from ifly_ls.knowledge.sources import history

WHY = "Why was the sleep before callbacks removed?"
SO = "Why is this written so?"
RUN = "def run(callback):\n{}    limit = {}\n    return callback(limit)\n"


@pytest.fixture
def ids(user):
    slow = "    sleep(0.1)\n"
    return {
        "begin": user.commit("Begin", {"run.py": RUN.format(slow, 1)}),
        "knob": user.commit("Tidy", {"options.py": "MAX_FROBS = 3\n"}),
        "sleep": user.commit(
            "Stop sleeping before callbacks\n\nIt halved the throughput.\n\nSigned-off-by: T <t@t>",
            {"run.py": RUN.format("", 1)},
        ),
        "limit": user.commit("Allow two, as the bank asks", {"run.py": RUN.format("", 2)}),
        "gone": user.commit("Small things", {"options.py": "\n"}),
    }


def commits(result):
    return [item["commit"] for item in result["items"] if "commit" in item]


def notices(result):
    return "\n".join(result["notices"])


def clone(user, *options):
    user.git("config", "uploadpack.allowFilter", "true")
    user.git("clone", *options, user.root.as_uri(), "../clone")
    user.root = user.home / "clone"


def test_a_commit_is_found_by_its_message_or_its_lines(user, ids):
    result = user.json("knowledge", WHY)
    date = user.git("log", "-1", "--format=%as", ids["sleep"])
    assert result["prompt"].startswith(
        f"commit {ids['sleep']}, {date}, Test\n```diff\n"
        "    Stop sleeping before callbacks\n\n    It halved the throughput.\n\n"
        "--- a/run.py\n+++ b/run.py\n@@ -1,4 +1,3 @@\n def run(callback):\n-    sleep(0.1)\n"
    )
    assert result["notices"] == []
    with user.commands() as ifly:
        for question, expected in {
            "为什么去掉了 callback 之前的 sleep？": ["sleep"],
            "What happened to MAX_FROBS?": ["gone", "knob"],
            "What changed recently?": ["gone", "limit", "sleep"],
            f"What was {ids['limit']} for?": ["limit"],
        }.items():
            found = commits(ifly("knowledge", question=question))
            assert found[: len(expected)] == [ids[name] for name in expected]
        result = ifly("knowledge", question="Why was the Kafka consumer dropped?")
        assert "No commit answers the question well." in result["notices"]


def test_a_commit_is_found_by_a_synonym(user, ids):
    wanted = user.commit("Optimize the totals", {"cart/fast.py": "x = 1\n"})
    result = user.knowledge("When was it made faster?")
    assert wanted.startswith(result["items"][0]["commit"])


async def test_a_selection_gets_the_commits_that_last_changed_it(user, ids):
    user.git("mv", "run.py", '运行 "it".py')
    user.commit("Rename")
    async with user.editor() as editor:
        editor.open('运行 "it".py', "# unsaved\n# lines\n" + RUN.format("", 2))
        result = await editor.ifly("knowledge", question=SO, **user.selecting('运行 "it".py', 4, 4))
        assert commits(result)[0] == ids["limit"] and ids["knob"] not in commits(result)
        assert "-    limit = 1\n+    limit = 2" in result["prompt"]
        result = await editor.ifly("knowledge", question=SO, **user.selecting('运行 "it".py', 1, 2))
        assert commits(result) == [] and "not committed yet" in notices(result)


def test_a_root_below_the_top_sees_its_own_files_only(user):
    user.commit("Begin")
    both = user.commit("Stop sleeping", {"auth/clock.py": "inside = 1\n", "top.py": "outside = 1"})
    user.commit("Stop sleeping outside", {"top.py": "outside = 2"})
    user.root /= "auth"
    for result in (user.knowledge(WHY), user.knowledge(SO, **user.selecting("clock.py", 1, 1))):
        assert commits(result)[0] == both
        assert "+++ b/clock.py" in result["prompt"] and "outside" not in result["prompt"]


def test_the_index_is_lazy_incremental_and_disposable(user, ids, monkeypatch):
    indexed, read = [], commit_index._read
    monkeypatch.setattr(
        commit_index, "_read", lambda r, new: indexed.append(len(new)) or read(r, new)
    )
    with user.commands() as ifly:
        ifly("knowledge", question="Where is the callback run?")
        assert not list(cache_folder().rglob("history*"))
        assert ifly("knowledge", question=WHY) == ifly("knowledge", question=WHY)

        dropped = user.commit("Drop the Kafka consumer")
        assert commits(ifly("knowledge", question="Why was Kafka dropped?")) == [dropped]
        user.git("reset", "--hard", "HEAD~")
        assert commits(ifly("knowledge", question="Why was Kafka dropped?")) == []
        assert indexed == [5, 1]

        (file,) = cache_folder().rglob("history*")
        for damaged in (file.read_bytes()[:500], b"", b"junk"):
            file.write_bytes(damaged)
            assert commits(ifly("knowledge", question=WHY))[0] == ids["sleep"]


def test_past_the_limit_the_newest_commits_are_used(user, ids, monkeypatch):
    for module in (commit_index, history):
        monkeypatch.setattr(module, "MOST_COMMITS", 2)
    result = user.knowledge("What happened to MAX_FROBS?")
    assert commits(result) == [ids["gone"]] and "the newest 2 commits" in notices(result)


def test_indexing_that_runs_out_of_time_goes_on_at_the_next_question(user, ids, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(commit_index, "_SECONDS", -1)
        assert "Only 1 commits are indexed so far" in notices(user.knowledge(WHY))
        assert "Only 2 commits are indexed so far" in notices(user.knowledge(WHY))
    assert user.knowledge(WHY)["notices"] == []


def test_a_shallow_clone_says_so_and_can_be_deepened(user, ids):
    clone(user, "--depth=2")
    result = user.knowledge(WHY, "gitDiff:HEAD~3")
    assert "shallow clone, so older commits are missing" in notices(result)
    assert "no such branch, tag or commit in this shallow clone" in notices(result)
    user.git("fetch", "--unshallow")
    assert commits(user.knowledge(WHY))[0] == ids["sleep"]


@pytest.mark.parametrize("missing", ["blob:none", "tree:0"])
def test_a_partial_clone_answers_from_messages_and_never_fetches(user, ids, missing):
    clone(user, f"--filter={missing}")
    objects = sorted((user.root / ".git/objects").rglob("*"))
    user.write({"run.py": RUN.format("", 3)})
    with user.commands() as ifly:
        result = ifly("knowledge", question=WHY)
        assert commits(result)[0] == ids["sleep"] and "partial clone" in notices(result)
        result = ifly("knowledge", question=SO, **user.selecting("run.py", 2, 2))
        assert "partial clone" in notices(result)
        assert "+    limit = 3" in ifly("knowledge", question="Review my changes")["prompt"]
        result = ifly("knowledge", question="Review", sources=["gitDiff:HEAD~4"])
        assert "partial clone" in notices(result)
    assert sorted((user.root / ".git/objects").rglob("*")) == objects


def test_secrets_that_were_committed_and_deleted_stay_withheld(user):
    key = "-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEAzq9SECRETbody\n"
    settings = "- name: DB_PASSWORD\n  value: {}\nretries: {}\n"
    user.commit(
        "Add the deploy settings\n\nUse https://bot:zq9Message7x@deploy.test/ for now.",
        {
            "deploy/.env": "DEPLOY=zq9Env\n",
            "deploy/notes.txt": key,
            "deploy/plan.md": "zq9Excluded\n",
            "deploy/local.py": "zq9Ignored = 1\n",
            "deploy/secrets.yaml": "deploy: zq9Renamed\n",
            "deploy/db.py": 'DB_PASSWORD = "zq9Literal7x"\nretries = 1\n',
            "deploy/app.yaml": settings.format("zq9Below7x", 1),
        },
    )
    user.commit("Plan the zq9Merger deploy", {"deploy/plan.md": "zq9Excluded again\n"})
    user.commit(f"Note the deploy key\n\n{key}")
    user.git("branch", "before")
    user.git("mv", "deploy/secrets.yaml", "deploy/plain.yaml")
    user.commit("Rename the deploy settings")
    gone = [
        "deploy/.env",
        "deploy/notes.txt",
        "deploy/plan.md",
        "deploy/local.py",
        "deploy/plain.yaml",
    ]
    user.write({"deploy/app.yaml": settings.format("zq9Other7x", 2)})
    user.commit(
        "Remove the deploy secrets", dict.fromkeys(gone) | {"deploy/db.py": "retries = 2\n"}
    )
    user.write({".iflyignore": "plan.md\nplain.yaml\n", ".gitignore": "local.py\n"})

    with user.commands() as ifly:
        results = [
            ifly("knowledge", question="Why were the deploy settings removed?"),
            ifly("knowledge", question="Who added the deploy key or plan?"),
            ifly("knowledge", question="What changed lately?"),
            ifly("knowledge", question=SO, **user.selecting("deploy/db.py", 1, 1)),
            ifly("knowledge", question="Review", sources=["gitDiff:before"]),
        ]
        assert re.findall(".{40}zq9.{20}", str(results)) == []
        assert "plan.md" not in str(results[:4])
        assert '-DB_PASSWORD = "<hidden>"' in results[0]["prompt"]
        assert "   value: <hidden>\n-retries: 1\n+retries: 2" in results[-1]["prompt"]
        for guess in ("zq9Literal7x", "zq9Env", "zq9Message7x", "zq9Excluded"):
            assert commits(ifly("knowledge", question=f"What happened to {guess}?")) == []


@pytest.mark.skipif(os.name == "nt", reason="the program is a shell script")
def test_no_program_of_the_repository_is_run(user, ids):
    signed = user.git("cat-file", "commit", "HEAD").replace(
        "\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n", 1
    )
    user.write({"signed": signed + "\n"}, user.home)
    user.git("reset", user.git("hash-object", "-w", "-t", "commit", "../signed"))
    program, log = user.home / "program", user.home / "ran"
    user.write({"program": f'#!/bin/sh\necho "$@" >> {log}\n'}, user.home)
    program.chmod(0o755)
    for hook in ("post-index-change", "reference-transaction", "pre-auto-gc"):
        (user.root / ".git/hooks").mkdir(exist_ok=True)
        (user.root / ".git/hooks" / hook).symlink_to(program)
    user.write({".gitattributes": "* filter=x diff=x merge=x\n", "run.py": RUN.format("", 3)})
    os.utime(user.root / ".git/index", (1, 1))  # so that git would trust no entry
    drivers = ["filter.x.clean", "filter.x.smudge", "filter.x.process", "diff.x.textconv"]
    others = ["diff.x.command", "diff.external", "core.pager", "pager.log", "core.fsmonitor"]
    for name in drivers + others:
        user.git("config", name, f"{program} {name}")
    user.git("config", "gpg.program", str(program))
    for name in ("log.showSignature", "diff.noprefix", "log.follow", "diff.relative"):
        user.git("config", name, "true")
    user.git("config", "color.ui", "always")
    user.git("config", "format.pretty", "%G? %s")

    with user.commands() as ifly:
        assert commits(ifly("knowledge", question=WHY))[0] == ids["sleep"]
        result = ifly("knowledge", question=SO, **user.selecting("run.py", 2, 2))
        assert commits(result)[0] == ids["limit"]
        assert (
            "MAX_FROBS"
            in ifly(
                "knowledge",
                question=SO,
                **user.selecting("options.py", 1, 1),
                sources=["gitHistory"],
            )["prompt"]
        )
        for source in ("gitDiff", "gitDiff:HEAD~3"):
            assert (
                "+    limit = 3" in ifly("knowledge", question="Review", sources=[source])["prompt"]
            )
    assert not log.exists()
    user.git("log", "-1")
    assert log.exists()  # git itself would have run it


def test_a_repository_that_git_refuses_names_the_cause(user, ids):
    (user.root / ".git/config").write_text("[broken")
    assert "git says: bad config line" in notices(user.knowledge(WHY))


def test_a_small_edit_is_found_beside_megabytes_of_generated_lines(user):
    def tables(turn):
        return {
            f"data/t{file}.txt": "".join(f"k{turn}x{file}x{row}\n" for row in range(9000))
            for file in range(12)
        }

    user.commit("Begin", tables(0))
    wanted = user.commit("Regenerate", tables(1) | {"zone.py": "pelican_quota = 7\n"})
    user.commit("Regenerate again", tables(2))
    result = user.knowledge("When was pelican_quota added?", "gitHistory")
    assert commits(result) == [wanted] and "+pelican_quota = 7" in result["prompt"]
    assert "very large commits (3)" in notices(user.knowledge("Why ostrich_tax?", "gitHistory"))


def test_a_files_history_follows_renames_and_counts_its_authors(user, ids):
    user.git("mv", "run.py", "gatekeeper.py")
    user.git("commit", "-m", "Name it for what it does", "--author", "Mei <mei@example.com>")
    (user.root / "gatekeeper.py").write_text(RUN.format("", 3))
    user.git("commit", "-am", "Three at last", "--author", "Mei <mei@example.com>")
    user.git("mv", "gatekeeper.py", "gate.py")
    with user.commands() as ifly:
        here = {"uri": user.uri("gate.py")}
        for question in ("Who has changed gate.py, and why?", "Who wrote most of this file?"):
            result = ifly("knowledge", question=question, **here)
            assert (
                "Test: 2 of 3 lines; commits: 3\nMei: 1 of 3 lines; commits: 2" in result["prompt"]
            )
            assert commits(result)[-3:] == [ids["limit"], ids["sleep"], ids["begin"]]
            assert result["notices"] == []
        row = {"start": {"line": 1, "character": 0}, "end": {"line": 2, "character": 0}}
        assert ids["limit"] in commits(ifly("knowledge", question=SO, range=row, **here))


def test_a_partial_clone_gives_a_files_history_back_to_its_rename(user, ids):
    user.git("mv", "run.py", "gate.py")
    renamed = user.commit("Name it anew", {"gate.py": RUN.format("", 3)})
    last = user.commit("Four", {"gate.py": RUN.format("", 4)})
    clone(user, "--filter=blob:none")
    assert commits(user.knowledge("Who has changed gate.py, and why?")) == [last, renamed]


def test_this_file_is_not_its_namesake_in_the_workspace(user, ids):
    user.write({"run.py": "x = 1\n"}, user.home)
    result = user.knowledge("Who wrote most of this file?", uri=(user.home / "run.py").as_uri())
    assert "Authors of" not in result["prompt"]
