"""The text under a tree. Nodes count in bytes; outlines count in characters."""

import tree_sitter as ts

from ifly_ls.syntax import signatures
from ifly_ls.syntax.language import Language
from ifly_ls.syntax.outline import Span


class Source:
    def __init__(self, data: bytes, table: Language) -> None:
        self.data, self._table = data, table
        self._is_ascii = data.isascii()

    def span(self, first: ts.Node, last: ts.Node) -> Span:
        (row, column), (end_row, end_column) = first.start_point, last.end_point
        end = last.end_byte
        if not end_column and end_row > row:  # the node took its line end along
            end, end_row = end - 1, end_row - 1
            end_column = end - self.data.rfind(b"\n", 0, end) - 1
        if not self._is_ascii:
            column = len(self.slice(first.start_byte - column, first.start_byte))
            end_column = len(self.slice(end - end_column, end))
        return row, column, end_row, end_column

    def compact(self, start: int, end: int, limit: int = signatures.MAX_SOURCE) -> str:
        data = self.data[start : end if end - start < limit else start + limit]
        return signatures.compact(data.decode("utf-8", "ignore"), self._table)

    def text(self, node: ts.Node) -> str:
        return self.data[node.start_byte : node.end_byte].decode("utf-8", "ignore")

    def slice(self, start: int, end: int) -> str:
        return self.data[start:end].decode("utf-8", "ignore")
