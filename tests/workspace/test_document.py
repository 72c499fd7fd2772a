import random

from ifly_ls.core.positions import Position, Range
from ifly_ls.privacy.credentials import hide
from ifly_ls.workspace.document import Document

PIECES = [
    "password: tr0ub4dor-9x77q\n",
    "password:\n",
    "  tr0ub4dor-9x77q\n",
    "---\nkind: Secret\ndata:\n",
    "  level: ZGVidWctbW9kZQ==\n",
    "# ",
    "\n",
    "",
]


def test_a_long_file_is_hidden_after_any_edits_as_if_it_were_read_anew():
    rng = random.Random(1)
    text = "".join(rng.choice(PIECES) if n % 9 == 0 else f"name_{n}: {n}\n" for n in range(1500))
    document = Document.of("file:///app/values.yaml", text)
    for version in range(60):
        assert document.shared.text == hide(document.text, "values.yaml") != document.text
        row = rng.randrange(len(document.lines) - 5)
        span = Range(Position(row, 0), Position(row + rng.randrange(4), 0))
        document = document.edited(span, rng.choice(PIECES), version)
