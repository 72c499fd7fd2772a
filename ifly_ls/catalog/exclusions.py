"""A repository's own `.iflyignore` and `index.exclude`, where there is no checkout of it."""

from collections.abc import Callable, Collection
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from ifly_ls.core.layers import PROJECT_FILE
from ifly_ls.privacy.exclusions import IGNORE_FILE, Exclusions

_RULE_FILES = (IGNORE_FILE, PROJECT_FILE)


def excluded(paths: Collection[str], read: Callable[[str], bytes]) -> tuple[set[str], str]:
    """And the fault of a rule that cannot be read, which excludes all that it covers."""
    if not (rule_files := [path for path in paths if PurePosixPath(path).name in _RULE_FILES]):
        return set(), ""
    with TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        for path in rule_files:
            file = root / PurePosixPath(path)
            if not file.resolve().is_relative_to(root):
                return set(paths), f"{path} leads out of the repository."
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(read(path))
        rules = Exclusions(root, own_rules_only=True)
        found = set(filter(rules.excludes, paths))
    return found, rules.unread[0].replace(f"{root}/", "") if rules.unread else ""
