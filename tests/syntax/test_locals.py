import os
import subprocess
import sys

import pytest

KIND = """
from ifly_ls.syntax.reading import read
code = read("class A:\\n    def only(self, item): return item\\n", "python")
print(code.scopes.locals["item"][0].kind)
"""


@pytest.mark.parametrize("seed", range(4))
def test_a_class_holds_its_only_method_in_every_process(seed):
    env = os.environ | {"PYTHONHASHSEED": str(seed)}
    assert subprocess.check_output([sys.executable, "-c", KIND], env=env).strip() == b"parameter"
