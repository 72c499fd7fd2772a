import os
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ifly_ls.core.settings import IndexSettings
from ifly_ls.knowledge.git import work_tree
from ifly_ls.knowledge.git.file_diff import file_diff
from ifly_ls.knowledge.git.repository import Change
from ifly_ls.workspace.tree import Tree
from tests.knowledge.user import SHOP, User
from tests.support.workspace import indexed

REVIEW = "Review my uncommitted changes"
STEPS = "".join(f"    step({number})\n" for number in range(12))
CHECKOUT = f"def checkout(cart):\n{STEPS}    return cart\n"


def notices(result):
    return "\n".join(result["notices"])


def paths(result):
    return {item["path"] for item in result["items"]} - {"."}


def test_a_review_gets_the_diff_and_the_definitions_that_it_touches(user):
    user.commit("Begin", {"cart/checkout.py": CHECKOUT, "old.txt": "gone\n", "a.md": "Moved.\n"})
    user.git("mv", "a.md", "b.md")
    changed = CHECKOUT.replace("return cart", "return cart_total(cart)")
    user.write({"cart/checkout.py": changed, "old.txt": None, "新 file.py": "fresh = 1\n"})
    user.write({"auth/clock.py": SHOP["auth/clock.py"].replace("\n", "\r\n")})
    result = user.json("knowledge", REVIEW)
    for text in (
        "cart/checkout.py\n```diff\n--- a/cart/checkout.py\n+++ b/cart/checkout.py\n"
        "@@ -11,4 +11,4 @@\n     step(9)\n     step(10)\n     step(11)\n"
        "-    return cart\n+    return cart_total(cart)\n```",
        "--- /dev/null\n+++ b/新 file.py\n@@ -0,0 +1,1 @@\n+fresh = 1",
        "+++ /dev/null\n@@ -1,1 +0,0 @@\n-gone",
        "b.md: renamed from a.md",
        "cart/checkout.py:1-14\n```python\ndef checkout(cart):",
        "cart/totals.py:1-2\n```python\ndef cart_total(items):",
    ):
        assert text in result["prompt"]
    assert paths(result) == {"cart/checkout.py", "cart/totals.py", "old.txt", "新 file.py"}
    changes = {item["path"]: item["changeRow"] for item in result["items"] if "changeRow" in item}
    assert changes == {"cart/checkout.py": 14, "新 file.py": 1}
    assert result["notices"] == []


async def test_unsaved_text_is_a_change(user):
    user.commit("Begin")
    async with user.editor() as editor:
        editor.open("auth/clock.py", SHOP["auth/clock.py"].replace("time.time", "time.monotonic"))
        editor.open("draft.py", "never_saved = 1\n")
        editor.open("cart/totals.py", SHOP["cart/totals.py"])
        result = await editor.ifly("knowledge", question="帮我看看还没提交的改动")
    assert "+    return time.monotonic() - start" in result["prompt"]
    assert paths(result) == {"auth/clock.py", "draft.py"}


def test_a_ref_gives_all_since_the_branch_left_it(user):
    user.commit("Begin")
    user.git("switch", "-c", "topic")
    user.commit("On the branch", {"committed.py": "a = 1\n"})
    user.git("switch", "main")
    user.commit("On main", {"theirs.py": "b = 1\n"})
    user.git("switch", "topic")
    assert "nothing is uncommitted" in notices(user.knowledge(REVIEW))
    user.write({"uncommitted.py": "c = 1\n"})
    assert paths(user.knowledge(REVIEW)) == {"uncommitted.py"}
    for asked in ([REVIEW, "gitDiff:main"], ["Review my branch"], ["这个分支相比 main 改了什么？"]):
        assert paths(user.knowledge(*asked)) == {"committed.py", "uncommitted.py"}


def test_a_ref_stays_text(user):
    user.commit("Begin with hunter2")
    user.write({"new.py": "a = 1\n"})
    refs = ["typo", "--output=written", "-h", "--all", "main\nmain", ":/hunter2", "HEAD^{/hunter2}"]
    refs += ["HEAD:.env", "main..main", "$(touch written)", "main --output=written", "HEAD~9"]
    result = user.knowledge(REVIEW, *(f"gitDiff:{ref}" for ref in refs))
    assert notices(result).count("there is no such branch, tag or commit") == len(refs)
    assert result["items"] == [] and not (user.root / "written").exists()


def test_without_a_repository_or_a_commit(user):
    result = user.knowledge("Where is validate_refresh_token?", "gitDiff", "gitHistory")
    assert notices(result).count("is not in a git repository") == 2
    assert "def validate_refresh_token" in result["prompt"]

    user.git("init")
    user.git("add", "auth")
    result = user.knowledge(REVIEW, "gitDiff", "gitDiff:main", "gitHistory")
    assert notices(result).count("no commit yet") == 3
    assert {"auth/clock.py", "cart/totals.py"} < paths(result)
    assert "hunter2" not in str(result)


def test_a_merge_in_progress(user):
    user.commit("Begin", {"limit.py": "limit = 1\n"})
    user.git("switch", "-c", "topic")
    user.commit("Theirs", {"limit.py": "limit = 2\n"})
    user.git("switch", "main")
    user.commit("Ours", {"limit.py": "limit = 3\n"})
    user.git("merge", "topic", code=1)
    result = user.knowledge(REVIEW)
    assert "+<<<<<<< HEAD\n limit = 3\n+=======\n+limit = 2\n+>>>>>>> topic" in result["prompt"]
    assert "A merge is in progress" in notices(result)
    assert "Conflicts are unresolved in limit.py" in notices(result)


def test_binary_files_and_links_are_named(user):
    user.commit("Begin", {"logo.png": b"\x89PNG\0\1"})
    user.write({"logo.png": b"\x89PNG\0\2", "small.py": "a = 1\n"})
    (user.root / "link").symlink_to("small.py")
    result = user.knowledge(REVIEW)
    assert "logo.png: binary" in result["prompt"] and "PNG" not in result["prompt"]
    assert "link: new, a link" in result["prompt"] and result["prompt"].count("+a = 1") == 1
    assert "logo.png is not whole: binary" in notices(result)


def test_a_diff_of_100_000_lines_leaves_room_for_the_other_files(user):
    def table(step):
        return "".join(f"{number * step}\n" for number in range(100_000))

    user.commit("Begin", {"a.csv": table(1)})
    user.write({"a.csv": table(-1), "b.csv": table(3), "z.py": "last = 1\n"})
    result = user.knowledge(REVIEW)
    assert len(result["prompt"]) < 15_200
    for text in ("\n-1\n", "\n+-1\n", "\n+3\n", "\n+last = 1\n"):
        assert text in result["prompt"]
    assert "more than 3,000 of its 100,000 lines differ" in notices(result)


def test_past_the_limit_of_files(user, monkeypatch):
    monkeypatch.setattr(work_tree, "MOST_FILES", 2)
    user.commit("Begin")
    user.write({f"{number}.py": f"a = {number}\n" for number in range(3)})
    result = user.knowledge(REVIEW)
    assert len(paths(result)) == 2 and "only the first were read" in notices(result)


def test_a_change_that_keeps_the_size_and_time_of_the_index_entry(user):
    user.commit("Begin", {"limit.py": "limit = 1\n"})
    file = user.root / "limit.py"
    then = file.stat().st_mtime_ns
    file.write_text("limit = 2\n")
    for touched in (file, user.root / ".git/index"):
        os.utime(touched, ns=(then, then))
    assert "+limit = 2" in user.knowledge(REVIEW)["prompt"]


def test_files_outside_a_sparse_checkout_or_the_root_are_no_changes(user):
    user.commit("Begin")
    user.git("sparse-checkout", "set", "auth")
    user.write({"auth/clock.py": "inside = 1\n", "top.py": "outside = 1\n"})
    assert paths(user.knowledge(REVIEW)) == {"auth/clock.py", "top.py"}
    user.git("add", "--all")
    user.root /= "auth"
    assert paths(user.knowledge(REVIEW)) == {"clock.py"}


LINES = st.lists(st.sampled_from(["a", "b", "c", "", "-- x", "@@"]), max_size=60)


@settings(max_examples=200)
@given(LINES, LINES, st.integers(1, 30))
def test_the_hunks_turn_the_old_text_into_the_new(tmp_path_factory, old, new, most):
    blobs = {
        id: "".join(f"{line}\n" for line in text).encode() for id, text in enumerate([old, new], 1)
    }
    tree = Tree(tmp_path_factory.getbasetemp(), IndexSettings())
    hunks = file_diff(tree, Change("a.txt", "a.txt", 1, 2), blobs).hunks
    patched, done = [], 0
    for header, *body in (part.lines for hunk in hunks for part in hunk.split(most)):
        first, count, new_first, new_count = map(int, re.findall(r"\d+", header))
        start = first - bool(count)
        assert old[start : start + count] == [line[1:] for line in body if line[0] != "+"]
        patched += old[done:start]
        assert len(patched) == new_first - bool(new_count)
        patched += [line[1:] for line in body if line[0] != "-"]
        done = start + count
    assert patched + old[done:] == new


@pytest.mark.parametrize("encoding", ["utf-16", "gb18030", "utf-8-sig"])
def test_a_file_in_another_encoding(user, encoding):
    text = "# 计算购物车里所有商品的总价，不包括运费和税费。\nlimit = {}\n"
    user.commit("Begin", {"limit.py": text.format(1).encode(encoding)})
    user.write({"limit.py": text.format(2).encode(encoding)})
    assert (
        " # 计算购物车里所有商品的总价，不包括运费和税费。\n-limit = 1\n+limit = 2"
        in user.knowledge(REVIEW)["prompt"]
    )


@pytest.mark.parametrize(
    ("setting", "encoding"),
    [("core.autocrlf", "utf-8"), ("*.txt text eol=crlf working-tree-encoding=UTF-16", "utf-16")],
)
def test_files_that_git_converts_do_not_crowd_out_an_edit(user, setting, encoding):
    user.commit("Begin", {".gitattributes": setting * ("=" in setting), "z.py": "limit = 1\r\n"})
    user.git("config", "core.autocrlf", "true")
    files = {f"f{n}.txt": f"row {n}\r\n".encode(encoding) for n in range(320)}
    files["yarn.lock"] = b"left-pad 1\r\n"
    user.commit("More", files)
    user.write(files | {"z.py": "limit = 2\r\n"})
    result = user.knowledge(REVIEW)
    assert (paths(result), result["notices"]) == ({"z.py"}, [])
    assert "-limit = 1\n+limit = 2" in result["prompt"]


def test_the_changes_of_all_folders_each_under_its_name(user):
    other = User(user.home / "other")
    other.root = other.root.rename(user.home / "depot")
    for one in (user, other):
        one.commit("Begin", {"old.txt": "gone\n"})
        one.write({"cart/checkout.py": CHECKOUT * 2, "old.txt": None})
    with indexed(user.root, other.root) as ask:
        result = ask("ifly.knowledge", question=REVIEW, uri=user.uri("auth/clock.py"))
        found = ask("ifly.knowledge", question="Where is cart_total?")
    for name in ("shop", "depot"):
        for header in (": Uncommitted changes", "/cart/checkout.py\n```diff", "/old.txt\n```diff"):
            assert name + header in result["prompt"]
    assert {item["collection"] for item in result["items"]} == {"shop", "depot"}
    assert re.search(r"(?m)^(shop|depot)/cart/totals.py:1-2$", found["prompt"])


@pytest.mark.parametrize("question", [REVIEW, "Review my changes"])
def test_with_nothing_to_send_no_model_is_asked(user, site, question):
    user.commit("Begin")
    user.configure(chat={"url": f"{site.url}/v1"})
    done = user.run("ask", question, "--source", "gitDiff")
    assert done.stdout == "There is nothing to send, so no model was asked.\n"
    assert "nothing is uncommitted" in done.stderr and not site.seen
