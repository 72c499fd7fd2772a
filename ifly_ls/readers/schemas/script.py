"""The schema in a .sql file: a dump, or migrations. Its rows are passed over."""

import logging
import re
from collections.abc import Iterator

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from ifly_ls.readers.schemas.table import Column, ForeignKey, Table, listed

_COMMENT = r"--[^\n]*|/\*.*?(?:\*/|\Z)|^#[^\n]*"
_TOKENS = rf"""{_COMMENT}|"[^"]*"|`[^`]*`|;|^GO\b"""
_ESCAPED = r"'(?:[^'\\]++|\\.)*+'"
_COPIED_ROWS = r"^COPY\s[^;]*?\sstdin;.*?(?:^\\\.$|\Z)"
_DOLLAR_QUOTED = r"(\$\w*\$).*?(?:\1|\Z)"
_FLAGS = re.DOTALL | re.MULTILINE | re.IGNORECASE
_STANDARD = re.compile(rf"{_TOKENS}|{_COPIED_ROWS}|{_DOLLAR_QUOTED}|\bE{_ESCAPED}|'[^']*'", _FLAGS)
_MYSQL = re.compile(f"{_TOKENS}|{_ESCAPED}", _FLAGS)
_LOOKS_LIKE_MYSQL = re.compile(r"TABLE\s+(IF NOT EXISTS\s+)?`|\bENGINE\s*=|AUTO_INCREMENT", re.I)
_ABOUT_TABLES = re.compile(
    rf"(?:\s++|(?>{_COMMENT}))*+((?:CREATE\s+(?:\w+\s+)?(?:TABLE|INDEX)|(?:ALTER|DROP)\s+TABLE"
    r"|COMMENT\s+ON\s+(?:TABLE|COLUMN))\b)",
    _FLAGS,
)
_TABLE_HEAD = re.compile(r"CREATE\s+(?:\w+\s+)?TABLE\s+(?:IF NOT EXISTS\s+)?([^\s(]+)\s*\(", _FLAGS)
_PUNCTUATION = re.compile(rf"{_COMMENT}|'[^']*'|[(),]", _FLAGS)
_OUTSIDE_DEFINITION = (
    exp.CommentColumnConstraint,
    exp.PrimaryKeyColumnConstraint,
    exp.Reference,
    exp.CollateColumnConstraint,
    exp.CharacterSetColumnConstraint,
)

logging.getLogger("sqlglot").setLevel(logging.CRITICAL)


def read_script(text: str) -> tuple[list[Table], list[int]]:
    """The tables, and the rows of the CREATE TABLE statements that were not understood."""
    is_mysql = bool(_LOOKS_LIKE_MYSQL.search(text))
    dialects = ["mysql"] * is_mysql + ["postgres", "sqlite", "mysql", "tsql", "oracle"]
    tables: dict[str, Table] = {}
    unread = []
    for start, end in _statements(text, _MYSQL if is_mysql else _STANDARD):
        if not (head := _ABOUT_TABLES.match(text, start, end)):
            continue
        if parsed := _parse(text[head.start(1) : end], dialects):
            _apply(tables, *parsed)
        elif salvaged := _salvage(text[head.start(1) : end], dialects):
            tables[salvaged.name.lower()] = salvaged
        elif re.fullmatch(r"CREATE\s.*TABLE", head[1], _FLAGS):
            unread.append(text.count("\n", 0, head.start(1)) + 1)
    return list(tables.values()), unread


def _statements(text: str, tokens: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    """Split here, because sqlglot would read every row of a dump, and fails on COPY's."""
    start = 0
    for token in tokens.finditer(text):
        if token[0][:4].upper() in (";", "GO", "COPY"):
            yield start, token.start()
            start = token.end()
    yield start, len(text)


def _parse(statement: str, dialects: list[str]) -> tuple[exp.Expr, str] | None:
    statement = re.sub(r"(?i)\bWITHOUT\s+ROWID\b|(?<=KEY)\s+(NON)?CLUSTERED\b", "", statement)
    # sqlglot drops a comment that follows the opening bracket, and keeps one before it.
    statement = re.sub(r"\A([^(\n]*)\([ \t]*(--.*)", r"\1\2\n(", statement)
    for dialect in dialects:
        try:
            tree = parse_one(statement, read=dialect)
        except (SqlglotError, RecursionError):
            continue
        if not isinstance(tree, exp.Command):
            return tree, dialect
    return None


def _salvage(statement: str, dialects: list[str]) -> Table | None:
    """Part by part, so that a type or an option that sqlglot does not know costs nothing."""
    if not (head := _TABLE_HEAD.match(statement)):
        return None
    *schemas, name = re.sub(r"[][`\"]", "", head[1]).split(".")
    table, start, depth = Table(_name("".join(schemas[-1:]), name)), head.end(), 1
    for mark in _PUNCTUATION.finditer(statement, start):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if depth == 0 or (depth == 1 and mark[0] == ","):
            words = re.sub(_COMMENT, "", statement[start : mark.start()], flags=_FLAGS).split()
            if parsed := _parse(f"CREATE TABLE t ({' '.join(words)})", dialects):
                for part in parsed[0].this.expressions:
                    _add(table, part, parsed[1])
            elif words:
                table.columns.append(Column(words[0].strip('[]`"'), " ".join(words[1:])))
            start = mark.end()
        if depth == 0:
            return table
    return None


def _apply(tables: dict[str, Table], statement: exp.Expr, dialect: str) -> None:
    if isinstance(statement, exp.Comment):
        return _comment(tables, statement)
    subject = statement.this
    if not (target := (subject or statement).find(exp.Table)):
        return None
    name = _name(target.db, target.name)
    if isinstance(statement, exp.Drop):
        for dropped in statement.find_all(exp.Table):
            tables.pop(_name(dropped.db, dropped.name).lower(), None)
    elif isinstance(statement, exp.Create) and isinstance(subject, exp.Schema):
        remark = statement.find(exp.SchemaCommentProperty)
        comment = remark.name if remark else _remarks(target)
        table = tables[name.lower()] = Table(name, comment=comment)
        for part in subject.expressions:
            _add(table, part, dialect)
    elif name.lower() not in tables:
        pass
    elif isinstance(subject, exp.Index):
        kind = "UNIQUE" if statement.args.get("unique") else "INDEX"
        columns = [column.name for column in subject.find_all(exp.Column)]
        tables[name.lower()].constraints.append(f"{kind} ({listed(columns)})")
    elif isinstance(statement, exp.Alter):
        table = tables.pop(name.lower())
        for action in statement.args.get("actions") or []:
            _alter(table, action, dialect)
        tables[table.name.lower()] = table
    return None


def _alter(table: Table, action: exp.Expr, dialect: str) -> None:
    if isinstance(action, exp.Drop) and (dropped := action.find(exp.Column)):
        table.columns = [column for column in table.columns if column.name != dropped.name]
        table.foreign_keys = [key for key in table.foreign_keys if dropped.name not in key.columns]
    elif isinstance(action, exp.AlterRename):
        table.name = _name(action.this.text("db"), action.this.name)
    elif isinstance(action, exp.RenameColumn | exp.AlterColumn):
        for column in table.columns:
            if column.name == action.this.name and (renamed := action.args.get("to")):
                column.name = renamed.name
            elif column.name == action.this.name and (kind := action.args.get("dtype")):
                column.definition = kind.sql(dialect)
    elif isinstance(action, exp.ModifyColumn):
        old = (action.args.get("rename_from") or action.this).name
        table.columns = [column for column in table.columns if column.name != old]
        _add(table, action.this, dialect)
    elif isinstance(action, exp.ColumnDef | exp.AddConstraint | exp.Schema):
        _add(table, action, dialect)


def _add(table: Table, part: exp.Expr, dialect: str) -> None:
    if isinstance(part, exp.Constraint | exp.AddConstraint | exp.Schema):
        for inner in part.expressions:
            _add(table, inner, dialect)
    elif isinstance(part, exp.ColumnDef | exp.Identifier):
        _add_column(table, part, dialect)
    elif isinstance(part, exp.PrimaryKey):
        table.primary_key = _names(part)
    elif isinstance(part, exp.ForeignKey) and (reference := part.args.get("reference")):
        table.foreign_keys.append(_foreign_key(_names(part), reference))
    else:
        table.constraints.append(part.sql(dialect, comments=False).replace("`", ""))


def _add_column(table: Table, part: exp.Expr, dialect: str) -> None:
    rules = [rule.args.get("kind") or rule for rule in part.args.get("constraints") or []]
    kept = [part.args.get("kind"), *(r for r in rules if not isinstance(r, _OUTSIDE_DEFINITION))]
    remarks = [_remarks(part)]
    for rule in rules:
        if isinstance(rule, exp.PrimaryKeyColumnConstraint):
            table.primary_key = (part.name,)
        elif isinstance(rule, exp.Reference):
            table.foreign_keys.append(_foreign_key((part.name,), rule))
        elif isinstance(rule, exp.CommentColumnConstraint):
            remarks.append(rule.name)
    definition = " ".join(word.sql(dialect, comments=False) for word in kept if word)
    table.columns.append(Column(part.name, definition, " ".join(remarks).strip()))


def _comment(tables: dict[str, Table], statement: exp.Comment) -> None:
    subject, remark = statement.this, statement.expression.name
    is_column = isinstance(subject, exp.Column)
    name = _name(subject.text("db"), subject.table if is_column else subject.name)
    if not (table := tables.get(name.lower())):
        return
    if not is_column:
        table.comment = remark
    for column in table.columns:
        if is_column and column.name == subject.name:
            column.comment = remark


def _foreign_key(columns: tuple[str, ...], reference: exp.Expr) -> ForeignKey:
    target = reference.find(exp.Table) or exp.Table()
    return ForeignKey(columns, _name(target.db, target.name), _names(reference.this))


def _remarks(node: exp.Expr) -> str:
    return " ".join(remark.strip() for inner in node.walk() for remark in inner.comments or [])


def _names(node: exp.Expr) -> tuple[str, ...]:
    return tuple((part.find(exp.Identifier) or part).name for part in node.expressions)


def _name(schema: str, table: str) -> str:
    return table if schema in ("", "public", "dbo", "main") else f"{schema}.{table}"
