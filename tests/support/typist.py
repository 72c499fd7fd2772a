"""A person who types in a project, in a session of this process."""

from contextlib import contextmanager

from ifly_ls.core.positions import Position, Range
from ifly_ls.core.records import plain
from ifly_ls.workspace.document import Document
from tests.support.workspace import CURSOR, indexed, write


class Typist:
    def __init__(self, ask, root):
        self.ask, self.root, self.workspace = ask, root, ask.session.workspace

    def open(self, path, text=None):
        """With the cursor at the text's `$0`, or else at its end."""
        file = self.root / path
        text = file.read_text("utf-8") if text is None else text
        *above, last = text.partition(CURSOR)[0].split("\n")
        self.uri, self.at = file.as_uri(), Position(len(above), len(last))
        self.workspace.update(self.uri, Document.of(self.uri, text.replace(CURSOR, "")))
        return self

    def type(self, text):
        for key in text:
            self.paste(key)
        return self

    def paste(self, text):
        document = self.workspace.opened(self.uri)
        changed = document.edited(Range(self.at, self.at), text, document.version + 1)
        self.workspace.update(self.uri, changed)
        *above, last = text.split("\n")
        self.at = Position(
            self.at.line + len(above), len(last) + (0 if above else self.at.character)
        )
        return self

    def grey_text(self):
        return self.ask("ifly.complete", uri=self.uri, position=plain(self.at))["text"]

    def context(self):
        return self.ask("ifly.context", uri=self.uri, position=plain(self.at))


@contextmanager
def typing_in(root, files, **settings):
    """Writes and indexes `{path: text}`. The files with a `$0` are opened, in their order."""
    write(root, files)
    with indexed(root, **settings) as ask:
        typist = Typist(ask, root)
        for path in (path for path in files if CURSOR in files[path]):
            typist.open(path, files[path])
        yield typist
