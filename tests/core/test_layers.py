import os

import pytest

from ifly_ls.core.folders import config_file
from ifly_ls.core.layers import exclusions_in, load

PROJECT = ".ifly-ls.toml"


def test_later_layers_win(tmp_path):
    config_file().write_text('[context]\nbudget = 1000\ntemplate = "en"\n[search]\ndeep = true')
    (tmp_path / PROJECT).write_text("context.budget = 2000\nsearch.deep = false")
    settings, faults = load(tmp_path, {"context": {"budget": 3000}}, {"index": []})
    assert (settings.context.budget, settings.context.template) == (3000, "en")
    assert not settings.search.deep and not faults


@pytest.mark.parametrize(
    ("layer", "fault"),
    [
        ({"context": {"budgt": 1}}, "context.budgt; did you mean context.budget?"),
        ({"context": {"budget": "big"}}, "context.budget: expected int"),
        ({"index": {"maxFileBytes": 1 << 40}}, "index.maxFileBytes: expected int <= 67108864"),
        ({"completion": {"provider": "olama"}}, "did you mean 'ollama'?"),
        ("text", "expected an object"),
    ],
)
def test_a_fault_is_named_and_the_rest_applies(layer, fault):
    settings, faults = load(None, layer, {"search": {"deep": True}})
    assert settings.search.deep and [fault in each for each in faults] == [True]


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_settings_as_people_save_them(tmp_path, codec, end):
    (tmp_path / PROJECT).write_bytes(f'[index]{end}exclude = ["生成"]{end}'.encode(codec))
    assert exclusions_in(tmp_path / PROJECT) == ["生成"]


@pytest.mark.skipif(os.name == "nt", reason="needs pipes and links")
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda file: os.mkfifo(file), "not a regular file"),
        (lambda file: file.symlink_to(file), "not a regular file"),
        (lambda file: file.symlink_to("/dev/zero"), "outside the root"),
        (lambda file: file.write_text("a = " + "[" * 9999), "was not read"),
        (lambda file: file.write_text("a" + ".a" * 200_000 + " = 1"), "was not read"),
        (lambda file: file.write_text("[context\n"), "line 1"),
    ],
)
def test_a_project_file_that_hurts(tmp_path, make, cause):
    make(tmp_path / PROJECT)
    settings, (fault,) = load(tmp_path)
    assert cause in fault and settings == load()[0]


def test_a_file_full_of_faults_does_not_flood_the_user(tmp_path):
    lines = [f"key{n} = 1" for n in range(1000)]
    (tmp_path / PROJECT).write_text("\n".join([*lines, "context.budget = 900"]))
    settings, faults = load(tmp_path)
    assert (settings.context.budget, len(faults)) == (900, 20)
