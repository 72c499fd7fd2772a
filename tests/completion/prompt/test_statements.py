import textwrap

import pytest

from ifly_ls.completion.prompt.statements import Statements
from ifly_ls.syntax.catalogue import table

PYTHON = table("python")

# The rows that are marked with `>` are one statement.
MARKED = [
    """
      first = 1
    > tags = ["a # b",
    >         "c"]
      print(tags)
    """,
    """
      first = 1
    > total = add(
    >     first,  # the base
    >     [2, 3],
    > )
      print(total)
    """,
    """
      start();
    > const names = users
    >   .filter(isActive)
    >   .map(nameOf);
      end();
    """,
    """
      port := 80
    > server := Server{
    >     Port: port,
    > }
      server.Run()
    """,
    """
    > public int Count(int from,
    >                  int to)
    > {
          return to - from;
      }
    """,
    '''
      def area(shape):
    >     """The area.
    >
    >     In square metres.
    >     """
          return shape.area
    ''',
    """
      int x;
    > /**
    >  * The area.
    >  */
      int area();
    """,
    """
      if (ready) {
    >     go("http://example.org");
          stop();
      }
    """,
]


@pytest.mark.parametrize("marked", MARKED)
def test_each_row_leads_to_its_whole_statement(marked):
    lines = textwrap.dedent(marked).strip("\n").split("\n")
    rows = [row for row, line in enumerate(lines) if line.startswith(">")]
    statements = Statements([line[2:] for line in lines], table("c") if ";" in marked else PYTHON)
    assert [list(statements.around(row)) for row in rows] == [rows] * len(rows)


def test_a_long_table_is_cut_at_any_row():
    statements = Statements(["sizes = [", *(f"    {n}," for n in range(50)), "]"], PYTHON)
    assert statements.around(20) == range(20, 21)
    assert statements.next(range(20, 21), 1) == range(20, 22)


def test_growing_stops_at_a_long_docstring_and_at_the_files_end():
    statements = Statements(['"""Notes.', *["More."] * 30, '"""', "", "import os", ""], PYTHON)
    assert statements.next(range(33, 34), -1) is None
    assert statements.next(range(33, 34), 1) is None
