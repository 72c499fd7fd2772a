"""Calls follow a changed list of parameters."""

import pytest

MAIL = """-- mail.py --
def send(address, body, urgent):
    pass


def notify(
    user,
    text,
):
    pass
-- jobs.py --
from mail import notify, send


def remind(user, sender):
    send(user.address, render(user, 1), False)
    notify(user, "soon")
"""


@pytest.mark.parametrize(
    ("old", "new", "call"),
    [
        ("body, urgent", "urgent", "send(user.address, False)"),
        ("body, urgent", "body", "send(user.address, render(user, 1))"),
        (
            "address, body",
            "sender, address, body",
            "send(sender, user.address, render(user, 1), False)",
        ),
        ("address, body", "body, address", "send(render(user, 1), user.address, False)"),
        ("    user,", "    user,\n    sender,", 'notify(user, sender, "soon")'),
        ("    user,\n", "", 'notify("soon")'),
        ("urgent", "urgent, retries=3", None),
        ("urgent", "urgent, unknown_to_the_caller", None),
    ],
)
def test_callers_follow_the_parameters(project, old, new, call):
    assert project(MAIL).edit("mail.py", old, new) == [f"jobs.py: {call}"] * bool(call)


@pytest.mark.parametrize(
    "header",
    [
        "export function price(net: number§) {",
        "export async function price<T>(net: Map<T, number>§): Promise<T> {",
        "export const price = (net: number§) => {",
    ],
)
def test_an_added_parameter_reaches_typescript_callers(project, header):
    person = project(f"""-- tax.ts --
{header.replace("§", "")}
}}
-- bill.ts --
import {{ price }} from './tax';
export function bill(land: string) {{
  return price(sum(1, 2));
}}
""")
    offers = person.edit("tax.ts", header.replace("§", ""), header.replace("§", ", land: string"))
    assert offers == ["bill.ts: return price(sum(1, 2), land);"]
    assert person.accept() == []


def test_a_call_over_several_lines_gets_a_line_more(project):
    call = "    send(\n        to,\n        text,\n"
    person = project(f"-- a.py --\ndef send(to, body): ...\ndef f(to, text, cc):\n{call}    )\n")
    person.edit("a.py", "body", "body, cc")
    assert person.accept_all()["a.py"].endswith(f"{call}        cc,\n    )\n")
