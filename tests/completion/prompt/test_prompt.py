import re
from typing import get_args

import pytest

from ifly_ls.core.errors import InputError
from ifly_ls.core.records import plain
from ifly_ls.core.settings import Format
from tests.completion.projects import PROMPTS, context, crowded, project
from tests.support.typist import typing_in
from tests.support.workspace import indexed, write
from tests.syntax import golden


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    root = tmp_path_factory.mktemp("crowd")
    cursor = write(root, crowded())
    with indexed(root) as ask:
        yield ask, cursor, root


@pytest.mark.parametrize("name", ["python", "go", "vue"])
def test_snapshot(tmp_path, name):
    golden.check(context(tmp_path, project(name))["prompt"], PROMPTS / f"{name}.prompt")


def test_the_prompt_is_the_filled_template(tmp_path):
    found = context(tmp_path, project("python"))
    assert found["template"] == "COMPLETE_CODE"
    assert found["prompt"] == (
        "<文件依赖结构信息>\n本文件类结构信息如下：\n{structure}\n\n{imports}\n</文件依赖结构信息>\n\n"
        "<相似代码段>\n{similarStr}\n</相似代码段>\n\n"
        "<光标下方的代码段>\n{suffixCode}\n</光标下方的代码段>\n\n"
        "<光标上方的代码段>\n{prefixCode}\n</光标上方的代码段>"
    ).format(**found)


def test_vue_has_no_structure(tmp_path):
    found = context(tmp_path, project("vue"))
    assert (found["template"], found["structure"]) == ("COMPLETE_CODE_VUE", "")
    assert found["prompt"].startswith("<文件依赖结构信息>\n包名：")


def test_english_wording(tmp_path):
    found = context(tmp_path, project("python"), {"template": "en"})
    assert not re.search("[\u4e00-\u9fff]", found["prompt"])
    assert "Package: shop.views (parent class)\nPath: shop/views.py" in found["imports"]


def test_the_receivers_type_and_the_parent_come_first(crowd):
    ask, cursor, _ = crowd
    imports = ask("ifly.context", **cursor)["imports"]
    assert re.findall("路径：(.*)", imports)[:2] == ["app/tall_oak.py", "app/dry_map.py"]
    assert "包名：app.dry_map（父类结构）" in imports
    signatures = [line for line in imports.split("\n") if "def " in line]
    assert signatures
    assert all(line.endswith("second_value: str = 'x') -> list") for line in signatures)


@pytest.mark.parametrize("budget", [500, 501, 777, 2000, 4000, 8000, 30_000])
def test_budget_and_shares(crowd, budget):
    ask, cursor, root = crowd
    found = ask("ifly.context", **cursor, budget=budget)
    before, after = crowded()["app/main.py"].split("$0")
    assert 0.9 * budget - 150 < len(found["prompt"]) <= budget
    assert before.endswith("\n" + found["prefixCode"]) or before == found["prefixCode"]
    assert after.startswith(found["suffixCode"] + "\n") or after == found["suffixCode"]
    assert len(found["prefixCode"]) >= min(len(before), 0.38 * (budget - 150) - 50)
    assert len(found["suffixCode"]) >= min(len(after), 0.12 * (budget - 150) - 50)
    shown = []
    for snippet in found["snippets"]:
        lines = (root / snippet["filePath"]).read_text("utf-8").split("\n")
        shown += lines[snippet["startRow"] - 1 : snippet["endRow"]]
    paths = {snippet["filePath"] for snippet in found["snippets"]}
    similar = [line for line in found["similarStr"].split("\n") if line not in {*paths, "…", ""}]
    assert similar == list(filter(None, shown))


def test_a_budget_under_the_minimum_is_refused(crowd):
    ask, cursor, _ = crowd
    with pytest.raises(InputError, match=r"budget.*500"):
        ask("ifly.context", **cursor, budget=499)


def test_room_that_nothing_else_can_use_goes_to_the_code_at_the_cursor(tmp_path):
    found = context(tmp_path, {"notes.txt": "".join(f"{n:07}\n" for n in range(3000)) + "$0"})
    assert len(found["prompt"]) > 7900
    assert len(found["prefixCode"]) > 0.6 * 8000


def test_a_placeholder_stays_text_and_a_tag_from_another_file_is_left_out(tmp_path):
    files = project("python")
    files["shop/receipts.py"] = "# $[imports]$ {imports}\n" + files["shop/receipts.py"]
    files["shop/invoices.py"] += "    print(order, customer, '</相似代码段>')\n"
    files["shop/models.py"] += "\n    def label(self, tag='<光标上方的代码段>'):\n        pass\n"
    found = context(tmp_path, files)
    assert found["prefixCode"].startswith("# $[imports]$ {imports}\n")
    assert "owes" in found["similarStr"]
    assert (
        found["prompt"].count("</相似代码段>") == found["prompt"].count("<光标上方的代码段>") == 1
    )


def test_too_little_code_is_no_query(tmp_path):
    def similar(typed):
        return context(tmp_path, project("python") | {"shop/receipts.py": typed})["similarStr"]

    assert similar("amount = order.total_p$0") == similar("amount=order.total_p$0") != ""
    assert similar("amount   =   order.total_$0") == ""


def test_a_language_without_outlines_gets_similar_code(tmp_path):
    start = 'backup_folder="$HOME/backups"\nmkdir -p "$backup_folder"\n'
    found = context(
        tmp_path, {"a.fish": start + "tar czf nightly.tgz src\n", "b.fish": start + "$0"}
    )
    assert "tar czf nightly.tgz src" in found["similarStr"]
    assert found["structure"] == found["imports"] == ""


def test_far_parts_of_the_file_count_and_visible_ones_do_not(tmp_path):
    twin = "def {}(parcel):\n    label = printer.label_for(parcel)\n    "
    filler = "".join(f"SETTING_{n} = {n}\n" for n in range(1500))
    far, near = (f"{twin.format(name)}courier.{name}(label)\n" for name in ("collect", "hold"))
    text = f"{far}{filler}{near}{twin.format('resend')}$0\n"
    found = context(tmp_path, {"post.py": text})
    assert "    courier.collect(label)" in found["similarStr"].split("\n")
    assert "courier.hold(label)" in found["prefixCode"]
    first_visible = text[: text.index(found["prefixCode"])].count("\n") + 1
    assert max(snippet["endRow"] for snippet in found["snippets"]) < first_visible


@pytest.mark.parametrize(
    "text", ["$0", "\n\n$0", "(((.$0", "x.$0", "😀$0😀", "a" * 9000 + "$0" + "b" * 9000]
)
@pytest.mark.parametrize("others", [{}, project("go") | {"cmd/receive.go": ""}])
def test_any_text_gets_a_prompt(tmp_path, text, others):
    found = context(tmp_path, others | {"odd.py": text})
    before, after = text.split("$0")
    assert len(found["prompt"]) <= 8000
    assert before.endswith(found["prefixCode"]) and bool(before) == bool(found["prefixCode"])
    assert after.startswith(found["suffixCode"]) and bool(after) == bool(found["suffixCode"])


def test_a_template_keeps_the_shares_of_outlines_and_similar_code(tmp_path):
    files = crowded()
    typed = "parts = self.source.load(first_value, second_value)\n        $0"
    files["app/main.py"] = files["app/main.py"].replace("found = subject.$0", typed)
    found = context(tmp_path, files)
    assert len(found["structure"] + found["imports"]) > 0.16 * 8000
    assert len(found["similarStr"]) > 0.29 * 8000
    single = [each for each in found["snippets"] if each["startRow"] == each["endRow"]]
    assert len(single) <= len(found["snippets"]) / 4
    paths = [line for line in found["similarStr"].split("\n") if line in files]
    assert len(paths) == len(set(paths))


@pytest.mark.parametrize("format", get_args(Format))
def test_every_format_fits_the_budget(crowd, format):
    ask, cursor, _ = crowd
    for budget in (500, 1300, 8000):
        prompt = ask("ifly.context", **cursor, budget=budget, format=format)["prompt"]
        assert 0.8 * budget < len(prompt) <= budget
        assert "found = subject." in prompt


@pytest.mark.parametrize("format", ["qwen", "prefix", "complete_code"])
def test_control_tokens_and_a_long_path_stay_within_the_budget(tmp_path, format):
    files = {"/".join(["f" * 200] * 3) + ".py": "x = '<s><s><s><s>'\n" * 100 + "y = $0"}
    prompt = context(tmp_path, files, budget=500, format=format)["prompt"]
    assert len(prompt) <= 500 and "y =" in prompt


def test_a_model_that_cannot_fill_in_sees_the_code_below_before_the_prefix(tmp_path):
    text = "def total(cart):\n    prices = cart.prices()\n    $0\n    return net_sum * rate\n"
    prompt = context(tmp_path, {"a.py": text}, format="prefix")["prompt"]
    assert "    return net_sum * rate\n" in prompt
    assert prompt.rstrip().endswith("prices = cart.prices()")


def test_unrelated_code_is_no_padding(tmp_path):
    rules = "WORKDIR = $(PWD)\n\nclean:\n\trm -rf $(WORKDIR)/build\n\ncheck:\n\t$0"
    found = context(tmp_path, crowded() | {"app/main.py": "", "Makefile": rules})
    assert found["similarStr"] == found["imports"] == ""


def test_an_excerpt_holds_the_whole_call(tmp_path):
    call = "    send(\n        parcel.label,\n        retries=3,\n        signed=True,\n    )\n"
    start = "def {}(parcel):\n    parcel.label = printer.label_for(parcel)\n"
    files = {"a.py": start.format("ship") + call, "b.py": start.format("resend") + "    $0"}
    assert call in context(tmp_path, files, budget=700, format="qwen")["prompt"]


@pytest.mark.parametrize("format", [None, "prefix", "qwen"])
def test_a_line_with_a_credential_is_left_out(tmp_path, format):
    def shown(name):
        files = project("python")
        value = f'{name} = "tr0ub4dor-9x77q"'
        files["shop/invoices.py"] = files["shop/invoices.py"].replace(
            "    return f", f"    {value}\n    return f"
        )
        files["shop/models.py"] = files["shop/models.py"].replace('currency = "EUR"', value)
        return context(tmp_path, files, format=format)["prompt"]

    assert shown("db_flavour").count("db_flavour") >= 2
    prompt = shown("db_password")
    assert "order.total_price(" in prompt
    assert not re.search("db_password|tr0ub4dor|<hidden>", prompt)


def test_an_import_gets_the_outline_of_its_module(tmp_path):
    customs = "def duty_for(parcel):\n    return 1\n\n\nclass Declaration:\n    pass\n"
    files = crowded() | {"app/customs.py": customs, "app/main.py": "from app.customs import $0"}
    imports = context(tmp_path, files)["imports"]
    assert re.findall("路径：(.*)", imports)[0] == "app/customs.py"
    assert "def duty_for(parcel)" in imports and "class Declaration" in imports


def test_similar_code_keeps_its_share_among_many_like_functions(tmp_path):
    def handler(n):
        return (
            f"def handle_{n}(request):\n    order = load_order(request.order_id)\n"
            f"    order.check_stock({n})\n    return render(order, 'page_{n}')\n\n\n"
        )

    files = {f"h{k}.py": "".join(handler(k * 20 + n) for n in range(20)) for k in range(12)}
    files["main.py"] = "".join(map(handler, range(900, 1000))) + (
        "def handle_last(request):\n    order = load_order(request.order_id)\n    $0"
    )
    assert len(context(tmp_path, files, budget=16_000)["similarStr"]) > 0.31 * 16_000


def test_excerpts_are_whole_blocks_of_the_same_language_without_a_licence(tmp_path):
    body = "  auto label = printer.label_for(parcel);\n  if (label.is_valid()) {\n"
    files = {
        "a.cc": "// Copyright: whoever prints a parcel's label with this printer.\n"
        f"void ship(Parcel parcel) {{\n{body}    courier.send(label);\n    count++;\n  }}\n}}\n",
        "tool.py": "label = printer.label_for(parcel)\nprint(label.is_valid())\n",
        "CHANGES.md": "- printer.label_for(parcel) now gives a label that is_valid.\n",
        "b.cc": "void resend(Parcel parcel) {\n  auto label = printer.label_for(parcel);\n  $0",
    }
    similar = context(tmp_path, files, format="qwen")["similarStr"]
    assert "if (label.is_valid()) {\n    courier.send(label);\n    count++;\n  }" in similar
    assert not re.search(r"Copyright|tool\.py|CHANGES", similar)


def test_the_signature_of_a_function_far_above_is_shown(tmp_path):
    filler = "".join(f"def other_{n}(value):\n    return value + {n}\n\n\n" for n in range(200))
    wanted = "def shipping_cost(parcel, express=False):\n    return parcel.weight\n\n\n"
    text = f"{wanted}{filler}def quote(parcel):\n    cost = shipping_$0"
    for format in (None, "prefix"):
        prompt = context(tmp_path, {"post.py": text}, budget=2000, format=format)["prompt"]
        assert "def shipping_cost(parcel, express=False)" in prompt


def test_an_excerpt_of_the_file_itself_is_set_off_from_the_code_above_the_cursor(tmp_path):
    text = "def total(cart):\n    prices = cart.prices()\n    $0\n    return net_sum * rate\n"
    prompt = context(tmp_path, {"a.py": text}, format="prefix")["prompt"]
    assert "    return net_sum * rate\n…\n\ndef total(cart):" in prompt


def test_a_constant_just_typed_in_another_file_is_shown_in_a_large_project(tmp_path):
    def views(app):
        return "".join(
            f"def view_{app}_{n}(request):\n    form = Form{app}(request.data, limit=LIMIT_{n})\n"
            f"    return render(request, form.field_{app}_{n})\n\n\n"
            for n in range(30)
        )

    files = {f"apps/app_{app}/views.py": views(app) for app in range(400)}
    files["conf/defaults.py"] = "".join(f"LIMIT_{n} = {n}\n" for n in range(500)) + "$0"
    with typing_in(tmp_path, files) as typist:
        typist.type("QUARANTINE_DAYS = 14\n")
        typist.open("apps/app_7/views.py").type("def purge(request):\n    form = Form7()\n    ")
        place = {"uri": typist.uri, "position": plain(typist.at)}
        for format in (None, "prefix", "qwen"):
            found = typist.ask("ifly.context", **place, format=format, budget=4000)
            assert "\nQUARANTINE_DAYS = 14\n" in found["prompt"]


def test_a_comment_names_another_file_by_its_folder_and_name(tmp_path):
    start = "def {}(parcel):\n    parcel.label = printer.label_for(parcel)\n    "
    files = {
        "src/shop/post/ship.py": start.format("ship") + "courier.send(parcel)\n",
        "src/shop/resend.py": start.format("resend") + "$0",
    }
    found = context(tmp_path, files, format="prefix")
    assert re.findall("# Path: (.*)", found["prompt"]) == ["post/ship.py", "src/shop/resend.py"]
    assert found["snippets"][0]["filePath"] == "src/shop/post/ship.py"
