from tests.knowledge.user import SHOP

PROJECT = {
    "README.md": (
        "[![Build](https://ci.test/a-long-address-of-a-badge.svg)](https://ci.test/builds/main)\n\n"
        "# Shop\n\nShop sells tea by post.\n\n" + "More on tea.\n\n" * 600
    ),
    "docs/contributing.rst": (
        "Reporting bugs\n==============\n\nWrite to us.\n\n"
        "Running tests\n=============\n\nTo run all of them::\n\n    tox -e py\n"
    ),
    "tox.ini": "[testenv]\ncommands = pytest tests\n",
    ".github/workflows/ci.yml": "jobs:\n  test:\n    steps:\n      - run: tox\n",
    "tests/test_run.py": "def test_run_the_tests_of_the_project(): ...\n",
}


def test_a_newcomer_gets_the_opening_and_the_map(user):
    user.write(PROJECT)
    result = user.json("knowledge", "What does this project do and how is it organised?")
    assert result["prompt"].startswith("README.md:3-")
    for text in (
        "Shop sells tea by post.",
        "auth/ (2)",
        "auth/clock.py\n  def seconds_since(start)",
    ):
        assert text in result["prompt"]
    assert "ci.test" not in result["prompt"] and result["notices"] == []
    assert {item["source"] for item in result["items"]} == {"overview"}


def test_how_to_run_the_tests_gets_the_guide_and_the_scripts(user):
    user.write(PROJECT)
    for question in ("How do I run the tests for this project?", "这个项目的测试怎么跑？"):
        result = user.knowledge(question)
        assert result["prompt"].startswith("docs/contributing.rst:6-11\n")
        assert "commands = pytest tests" in result["prompt"] and "run: tox" in result["prompt"]
        assert (
            "Write to us" not in result["prompt"] and "def test_run" not in result["prompt"][:999]
        )
        assert {item["source"] for item in result["items"]} == {"overview"}


def test_what_is_missing_or_excluded_is_not_shown(user):
    user.write(PROJECT | {".iflyignore": "README.md\ndocs/\ntox.ini\n.github/\n"})
    words = ["How do I run the tests?", "--assistant", "iFlyDBA", "--source", "overview"]
    result = user.json("knowledge", *words)
    assert result["notices"] == [
        "No guide, script or CI file says how this is done.",
        "The project has no README.",
    ]
    assert "tea" not in result["prompt"] and "tox" not in result["prompt"]


def test_a_hit_is_headed_by_its_rows_and_a_poor_one_gets_a_notice(user):
    result = user.knowledge("Where is the cart's total computed?")
    assert result["prompt"].startswith(
        f"cart/totals.py:1-2\n```python\n{SHOP['cart/totals.py']}```"
    )
    assert result["notices"] == []
    for question in ("Where are Kafka partitions rebalanced over time?", "视频转码在哪里实现？"):
        assert "answers the question well" in user.knowledge(question)["notices"][0]


def test_a_file_of_60_000_assignments(user):
    user.write({"consts.py": "".join(f"v{n} = {n}\n" for n in range(60_000))})
    result = user.knowledge("What does this project do?")
    assert "consts.py\n  v0" in result["prompt"] and "left out" not in str(result["notices"])
