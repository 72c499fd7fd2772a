import json

from ifly_ls.syntax.notebooks import text_of


def test_a_language_that_only_language_info_names():
    cells = [{"cell_type": "code", "source": "x <- 1"}]
    notebook = {"cells": cells, "metadata": {"language_info": {"name": "R"}}}
    assert text_of(json.dumps(notebook)) == "# %% [r]\nx <- 1\n"
