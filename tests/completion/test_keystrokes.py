"""What is remembered between keystrokes must never show."""

import gc
import random
import weakref

import pytest

from ifly_ls.completion.retrieval.chunks import SimilarCodeCache
from ifly_ls.core.positions import Position, Range
from ifly_ls.core.records import plain
from ifly_ls.workspace.document import Document
from tests.completion.projects import crowded, project
from tests.support.fuzzing import ROUNDS
from tests.support.typist import Typist, typing_in
from tests.support.workspace import indexed, write
from tests.syntax.test_fuzz import ODDITIES


@pytest.fixture
def typist(tmp_path):
    with typing_in(tmp_path, project("python")) as typist:
        yield typist


def test_the_cache_answers_a_keystroke(typist):
    assert [typist.paste(text).context()["cached"] for text in ("", "t", "o")] == [
        False,
        True,
        True,
    ]


def test_the_cache_wants_the_same_file_and_four_fifths_of_the_words():
    cache = SimilarCodeCache()
    cache.put("a", "one two three four", ["found"])
    assert cache.get("a", "one two three four five") == ["found"]
    assert cache.get("a", "one two three five") is None
    assert cache.get("b", "one two three four") is None
    for number in range(10):
        cache.put(f"file{number}", "words", [])
    assert cache.get("a", "one two three four") is None


@pytest.mark.parametrize("change", [lambda f: f.unlink(), lambda f: f.write_text("pass\n")])
def test_code_that_has_changed_on_disk_is_not_served(typist, change):
    assert "owes" in typist.context()["similarStr"]
    change(typist.root / "shop/invoices.py")
    assert "owes" not in typist.paste("t").context()["prompt"]


def test_unsaved_text_replaces_the_disks(typist):
    assert "owes" in typist.context()["similarStr"]
    for path, old, new in (
        ("invoices", "owes", "must pay"),
        ("models", "total_price", "grand_sum"),
    ):
        file = typist.root / f"shop/{path}.py"
        typist.workspace.update(
            file.as_uri(), Document.of(file.as_uri(), file.read_text().replace(old, new))
        )
    found = typist.context()
    assert "must pay" in found["similarStr"] and "owes" not in found["prompt"]
    assert "grand_sum" in found["imports"] and "total_price" not in found["imports"]


def test_an_old_index_is_freed_without_the_collector(typist):
    gc.disable()
    try:
        typist.paste("t").context()
        assert typist.grey_text()
        old = weakref.ref(typist.workspace.snapshot().folders[0].index)
        (typist.root / "shop/invoices.py").write_text("pass\n")
        typist.ask("ifly.reindex")
        assert old() is None
    finally:
        gc.enable()


def test_the_structure_follows_the_text(typist):
    typist.context()
    found = typist.paste("currency\n\n    def footer(self, width):\n        ").context()
    assert "def footer(self, width)" in found["structure"]


def test_any_typing_gives_true_lines_within_the_budget(tmp_path):
    files, chance = crowded(), random.Random(0)
    body = "".join(f"    total_{n % 9} = subject.load_tall_oak({n})\n" for n in range(200))
    files["app/main.py"] += f"def tally(subject: TallOak):\n{body}"
    uri = write(tmp_path, files)["uri"]
    keys = [*ODDITIES, *["\n    ", "subject.", "total_1 = ", "😀"] * 8]
    with indexed(tmp_path) as ask:
        for _ in range(ROUNDS):
            document = Document.of(uri, (tmp_path / "app/main.py").read_text("utf-8"))
            at = Position(len(document.lines) - chance.choice([1, 50, 150, 500, 1400]), 0)
            for text in chance.choices(keys, k=10):
                start = Position(max(at.line - chance.choice([0, 0, 0, 2]), 0), at.character)
                start, (*above, last) = document.clamped(start), text.split("\n")
                ask.session.workspace.update(
                    document.uri, document := document.edited(Range(start, at), text, 1)
                )
                at = Position(start.line + len(above), len(last) + start.character * (not above))
                budget, place = chance.randrange(500, 6000), {"uri": uri, "position": plain(at)}
                found = ask("ifly.context", **place, budget=budget)
                assert len(found["prompt"]) <= budget
                head = "\n".join(document.lines[: at.line + 1])
                before = head[: len(head) - len(document.lines[at.line]) + at.character]
                assert before.endswith(found["prefixCode"])
                assert document.text[len(before) :].startswith(found["suffixCode"])
                for snippet in found["snippets"]:
                    lines = (files | {"app/main.py": document.text})[snippet["filePath"]]
                    lines = lines.split("\n")[snippet["startRow"] - 1 : snippet["endRow"]]
                    assert "\n".join(["", *lines, ""]) in found["similarStr"] + "\n"
                ask("ifly.complete", **place)


def test_a_new_receiver_on_the_same_line_brings_its_own_type(tmp_path):
    files = crowded()
    files["app/main.py"] = files["app/main.py"].replace("TallOak):", "TallOak, other: OldVan):")
    with typing_in(tmp_path, files) as typist:
        assert typist.context()["imports"].split("\n")[1] == "路径：app/tall_oak.py"
        assert (
            typist.paste("size + other.").context()["imports"].split("\n")[1]
            == "路径：app/old_van.py"
        )
        assert "def split_old_van(" in typist.paste("spl").context()["imports"]


def test_what_was_just_written_elsewhere_is_shown_though_it_shares_no_word(tmp_path):
    files = crowded() | {"app/limits.py": "SLOW = 1\nFAST = 2\n"}
    files["app/main.py"] = files["app/main.py"].replace("found = subject.", "")
    with typing_in(tmp_path, files) as typist:
        assert "app/limits.py" not in typist.context()["similarStr"]
        Typist(typist.ask, tmp_path).open("app/limits.py").paste(
            "QUOTA_PER_HOUR = hourly_quota(FAST)"
        )
        assert "QUOTA_PER_HOUR = hourly_quota(FAST)" in typist.context()["similarStr"]
