"""What the commands answer with."""

from ifly_ls.core.records import Record

WHOLE_PROJECT = "."  # the path of what is about no one file


class Item(Record, frozen=True, omit_defaults=True):
    """Where something in the prompt came from."""

    source: str
    path: str
    uri: str | None = None
    collection: str | None = None  # an added repository, a collection, or one of several folders
    title: str | None = None
    heading: str | None = None
    page: int | None = None
    start_row: int | None = None  # a source gives 1 if it has rows; the room puts in the true ones
    end_row: int | None = None
    change_row: int | None = None  # in a diff: the first changed row of the file as it now is
    commit: str | None = None  # its short hash
    tables: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        """As in a list of sources: `design.pdf, page 3`."""
        if self.path == WHOLE_PROJECT and self.title:
            return self.title
        name = f"{self.collection}: {self.path}" if self.collection else self.path
        if self.start_row:
            name += f":{self.start_row}-{self.end_row}"
        elif self.change_row:
            name += f", change at line {self.change_row}"
        place = f"page {self.page}" if self.page else self.heading or self.title
        return ", ".join([name, *filter(None, [place]), *self.tables])


class Knowledge(Record, frozen=True):
    prompt: str
    items: list[Item]
    notices: list[str]
