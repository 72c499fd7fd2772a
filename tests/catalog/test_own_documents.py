"""A person's own documents are stored whole, and hidden on their way out."""

from contextlib import closing

import pytest

from ifly_ls.catalog.catalog import Catalog, open_store
from ifly_ls.catalog.library import Library
from ifly_ls.catalog.records import LOCAL_USER, NotFound, file_uri
from tests.knowledge.conftest import user

__all__ = ["user"]
SECRET = "Xk7mQ2vLp9Rt"
SETUP = f'# Setup\n\nThe warehouse login:\npassword = "{SECRET}"'


def test_a_document_is_stored_whole_and_leaves_hidden(user):
    manifest = "kind: Secret\ndata:\n  tier: warehouse"
    user.write({"docs/setup.md": SETUP, "docs/.env": f"KEY={SECRET}"})
    user.write({"docs/cluster.md": f"# The warehouse cluster\n\n```\n{manifest}\n```"})
    added = user.json("docs", "add", "notes", "docs")
    cluster, setup = added["added"]
    assert added["notices"] == [f"{user.root}/docs/.env was withheld: it may hold credentials."]
    with user.commands() as ifly:
        assert ifly("read", uri=file_uri(added["collection"]["id"], setup))["text"] == SETUP
    prompt = user.knowledge("warehouse", "docKnowledge")["prompt"]
    assert 'password = "<hidden>"' in prompt and "kind: Secret" in prompt and SECRET not in prompt

    user.write({"docs/setup.md": SETUP.replace("7", "8")})
    assert user.json("docs", "add", "notes", "docs")["replaced"] == [setup]

    user.write({".iflyignore": "cluster.md"})
    answer = user.knowledge("warehouse", "docKnowledge")
    assert [item["path"] for item in answer["items"]] == [setup]
    assert "Documents that are excluded now were left out." in answer["notices"]
    with closing(Catalog(open_store())) as catalog:
        library = Library(catalog, LOCAL_USER)
        assert library.read("notes", setup).text == SETUP.replace(SECRET, "<hidden>")
        assert manifest in library.read("notes", cluster, whole=True).text
        with pytest.raises(NotFound, match="withheld"):
            library.read("notes", cluster)
