"""Expected results lie beside their inputs. `UPDATE_EXPECTED=1 pytest` rewrites them."""

import os


def check(actual, path):
    if os.environ.get("UPDATE_EXPECTED"):
        path.write_text(actual, "utf-8", newline="\n")
    assert actual == path.read_text("utf-8")
