import pytest

from ifly_ls.commands.web_url import Rows, page_of
from ifly_ls.core.errors import InputError

AZURE = "line=3&lineEnd=10&lineStartColumn=1&lineEndColumn=1"
BRANCH = "refs%2Fheads%2Ffix%2F%231"


@pytest.mark.parametrize(
    ("remote", "page"),
    [
        ("git@github.com:a/b.git", "https://github.com/a/b/blob/fix/%231/x%20y.py#L3-L9"),
        (
            "ssh://git@gitlab.corp:2222/a/g/b",
            "https://gitlab.corp/a/g/b/-/blob/fix/%231/x%20y.py#L3-9",
        ),
        (
            "http://me:pw@git.corp:81/a/b.git/",
            "http://git.corp:81/a/b/blob/fix/%231/x%20y.py#L3-L9",
        ),
        ("https://bitbucket.org/a/b", "https://bitbucket.org/a/b/src/fix/%231/x%20y.py#lines-3:9"),
        *(
            (
                remote,
                f"https://dev.azure.com/o/p/_git/b?path=/x%20y.py&version=GBfix%2F%231&{AZURE}",
            )
            for remote in ("https://o@dev.azure.com/o/p/_git/b", "git@ssh.dev.azure.com:v3/o/p/b")
        ),
        *(
            (remote, f"https://git.corp/projects/P/repos/b/browse/x%20y.py?at={BRANCH}#3-9")
            for remote in ("https://git.corp/scm/P/b.git", "ssh://git@git.corp:7999/P/b.git")
        ),
        ("https://codeberg.org/a/b", "https://codeberg.org/a/b/src/branch/fix/%231/x%20y.py#L3-L9"),
    ],
)
def test_page_of_a_hit(remote, page):
    assert page_of(Rows(remote, "fix/#1", "x y.py", 3, 9)) == page


@pytest.mark.parametrize("remote", ["", "/srv/git/b.git", "file:///srv/b", "C:/repos/b"])
def test_a_local_remote_has_no_page(remote):
    with pytest.raises(InputError, match="no web page"):
        page_of(Rows(remote, "main", "x.py", 1, 1))


def test_a_folder_below_the_top_keeps_its_place(tmp_path):
    (tmp_path / ".git").mkdir()
    hit = Rows("git@host:a/b", "main", "x.py", 1, 2, (tmp_path / "app" / "x.py").as_uri())
    assert page_of(hit) == "https://host/a/b/blob/main/app/x.py#L1-L2"
