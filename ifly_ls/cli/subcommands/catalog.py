"""Back up the catalog, move it to PostgreSQL, or rebuild its indexes."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path
from typing import cast

from ifly_ls.catalog.stores.store import Store
from ifly_ls.cli.progress import ProgressBar
from ifly_ls.cli.stores import add_database, own_settings
from ifly_ls.core.errors import InputError


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    backup = actions.add_parser("backup", help="copy the SQLite catalog, even while it is in use")
    backup.add_argument("file", metavar="FILE", type=Path)
    add_database(actions.add_parser("move", help="copy the SQLite catalog into an empty database"))
    add_database(actions.add_parser("rebuild", help="index everything with embedding.model"))


def run(options: Namespace) -> None:
    from ifly_ls.catalog.catalog import open_store
    from ifly_ls.catalog.stores.sqlite import SqliteStore, catalog_file

    with closing(ProgressBar()) as bar:
        if options.action == "rebuild":
            return _index(options.database, bar, switch_model=True)
        if not catalog_file().exists():
            raise InputError(f"There is no catalog at {catalog_file()}.")
        with closing(cast(SqliteStore, open_store())) as store:
            if options.action == "backup":
                store.back_up(options.file)
                return print(f"Wrote {options.file}.")
            if not options.database:
                raise InputError("--database: give the address to move to.")
            _move(store, options.database, bar)
        return _index(options.database, bar, switch_model=False)


def _move(source: Store, database: str, bar: ProgressBar) -> None:
    from ifly_ls.catalog import logins
    from ifly_ls.catalog.catalog import open_store
    from ifly_ls.catalog.moving import copy_catalog

    with closing(open_store(database)) as target:
        counts = copy_catalog(source, target, bar.report)
    bar.close()
    copied = ", ".join(f"{name}: {counts[name]:,}" for name in ("users", "collections", "files"))
    print(f"Copied to {target.place} ({copied}). {source.place} is unchanged.")
    if counts["git_tokens"] and logins.key_file().exists():
        print(f"Set {logins.KEY_VARIABLE} on every server to the text of {logins.key_file()}.")


def _index(database: str | None, bar: ProgressBar, switch_model: bool) -> None:
    from ifly_ls.catalog.catalog import Catalog, open_store
    from ifly_ls.catalog.jobs import Jobs
    from ifly_ls.embedding.choice import model_for

    model = model_for(own_settings().embedding.model)
    with closing(Catalog(open_store(database), lambda: model)) as catalog:
        if switch_model:
            catalog.store.forget_model()
        Jobs(catalog).queue_outdated()
        # A fetch is left to a server, which knows the addresses that it may reach.
        due = [job.collection_id for job in Jobs(catalog).waiting() if not job.fetches]
        for id in due:
            Jobs(catalog).finish(id, bar.report)
    bar.close()
    print(f"Collections indexed: {len(due):,}.")
