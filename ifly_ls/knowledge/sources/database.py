"""The tables of a database that matter to the question."""

from pathlib import Path

from ifly_ls.core.errors import IflyError, require
from ifly_ls.core.text import decode
from ifly_ls.index.admission import Skipped, read_bytes
from ifly_ls.knowledge.inquiry import Inquiry
from ifly_ls.knowledge.pieces import Item, Origin, Piece
from ifly_ls.knowledge.tables import ESSENTIAL, choose, narrowed
from ifly_ls.readers.schemas.database import read_server, read_sqlite
from ifly_ls.readers.schemas.table import Table
from ifly_ls.readers.urls import redacted

MAX_SCRIPT_BYTES = 200 << 20
_FRAME = 50  # characters of the template


def database(inquiry: Inquiry, place: str) -> list[Piece]:
    file = None if "://" in place else inquiry.locate(place)
    tables = _read_file(inquiry, file) if file else read_server(place)
    if not tables:
        raise IflyError("it has no tables.")
    path, room = redacted(place), inquiry.limit - _FRAME
    chosen = choose(inquiry.query, inquiry.model, tables, room)
    essential = [table for table, value in chosen if value >= ESSENTIAL]
    if not essential and len(chosen) < len(tables):
        inquiry.notices.append(
            f"No table of {path} matches the question; the most joined are shown."
        )

    width = _width([len(table.sql()) + 1 for table in essential], room)
    origin, pieces, row = Origin(path, "database"), [], 1
    for table, value in chosen:
        shown = narrowed(inquiry.query, table, width)
        if shown is not table and value >= ESSENTIAL:
            inquiry.notices.append(f"Some columns of {table.name} did not fit.")
        item = Item("database", path, file.as_uri() if file else None, tables=(table.name,))
        pieces.append(Piece(item, origin, row, shown.sql().split("\n"), value, value >= ESSENTIAL))
        row += len(pieces[-1].lines)
    return pieces


def _width(sizes: list[int], room: int) -> int:
    """The most that one table may take, if all of these are to fit."""
    for taken, size in enumerate(sorted(sizes)):
        if size > (share := room // (len(sizes) - taken)):
            return share - 1
        room -= size
    return room + max(sizes, default=0)


def _read_file(inquiry: Inquiry, file: Path) -> list[Table]:
    if file.suffix.lower() not in (".sql", ".ddl"):
        return read_sqlite(file)
    require("sqlglot", "database")
    from ifly_ls.readers.schemas.script import read_script

    try:
        data = read_bytes(file, MAX_SCRIPT_BYTES)
    except Skipped as reason:
        raise IflyError(f"it is {reason}.") from None
    if len(data) > MAX_SCRIPT_BYTES:
        raise IflyError(f"it is larger than {MAX_SCRIPT_BYTES >> 20} MiB; dump the schema alone.")
    opened = inquiry.snapshot.opened.get(file.as_uri())
    tables, unread = read_script(opened.text if opened else decode(data))
    if unread:
        rows = ", ".join(map(str, unread[:10]))
        inquiry.notices.append(f"The tables at these rows of {file.name} did not parse: {rows}.")
    return tables
