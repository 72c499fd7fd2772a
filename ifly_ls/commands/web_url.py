"""Where a hit can be read on the web."""

import re
from urllib.parse import quote

from ifly_ls.commands.table import Call, command
from ifly_ls.core.errors import InputError
from ifly_ls.core.records import Record
from ifly_ls.core.settings import Positive
from ifly_ls.core.uris import path_of
from ifly_ls.workspace import git

_REMOTE = re.compile(
    r"(?P<web>https?://)(?:[^/]*@)?(?P<site>[^/]+)/(?P<page>.+)"
    r"|(?:ssh|git)://(?:[^/]*@)?(?P<host>[^/:]+)(?::\d+)?/(?P<path>.+)"
    r"|(?:[^/:]*@)?(?P<short>[^/:]{2,}):(?!//)/?(?P<rest>.+)"
)
_LAYOUTS = {
    "gitlab": "-/blob/{branch}/{path}#L{start}-{end}",
    "bitbucket": "src/{branch}/{path}#lines-{start}:{end}",
    "gitea|forgejo|codeberg": "src/branch/{branch}/{path}#L{start}-L{end}",
    "": "blob/{branch}/{path}#L{start}-L{end}",  # GitHub and Gitee; GitLab understands it too
}


class Rows(Record, frozen=True):
    """The fields of a hit that say where it is."""

    repo_url: str
    branch: str
    file_path: str
    start_row: Positive
    end_row: Positive
    uri: str = ""


class WebUrlArguments(Record, frozen=True):
    hit: Rows


class WebUrl(Record, frozen=True):
    url: str


@command("ifly.webUrl", WebUrlArguments)
def web_url(call: Call, arguments: WebUrlArguments) -> WebUrl:
    """The web page of a search hit, from its remote, branch and rows."""
    return WebUrl(page_of(arguments.hit))


def page_of(hit: Rows) -> str:
    remote = _REMOTE.fullmatch(hit.repo_url)
    if not remote:
        raise InputError(f"repoUrl: {hit.file_path} has no web page: its repository has no remote.")
    host = remote["site"] or remote["host"] or remote["short"]
    project = (remote["page"] or remote["path"] or remote["rest"]).rstrip("/").removesuffix(".git")
    # A workspace folder may lie below the top of its repository.
    file = path_of(hit.uri)
    top = git.work_tree(file.parent) if file else None
    path = file.relative_to(top).as_posix() if file and top else hit.file_path
    layout = next(layout for names, layout in _LAYOUTS.items() if re.search(names, host))
    place = layout.format(
        branch=quote(hit.branch or "HEAD"),
        path=quote(path, errors="surrogateescape"),
        start=hit.start_row,
        end=hit.end_row,
    )
    return f"{remote['web'] or 'https://'}{host}/{project}/{place}"
