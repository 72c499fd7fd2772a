import pytest

from tests.completion.next_edit.person import Person
from tests.support.lsp import editor, shared_editor  # noqa: F401


@pytest.fixture
def project(editor, tmp_path):  # noqa: F811
    return lambda text: Person(editor, tmp_path, text)
