"""The language server: its state, and how features plug into it."""

import importlib
import itertools
import logging
import os
import pkgutil
import sys
import threading
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any, NoReturn, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ifly_ls import __version__
from ifly_ls.commands.session import Session
from ifly_ls.commands.table import Call
from ifly_ls.core.positions import Encoding, Position
from ifly_ls.core.text import printable
from ifly_ls.lsp import features
from ifly_ls.lsp.pages import Pages
from ifly_ls.lsp.progress import ProgressBars
from ifly_ls.lsp.protocol import Protocol
from ifly_ls.lsp.streams import LockedWriter, messages
from ifly_ls.workspace.document import Document

Handler = TypeVar("Handler", bound=Callable[[Call, Any], Any])
_LEAVING_SECONDS = 3


class Server(LanguageServer):
    protocol: Protocol
    session: Session  # from `initialize` on

    def __init__(self) -> None:
        super().__init__("ifly-ls", __version__, protocol_cls=Protocol)
        self.encoding = Encoding.UTF16
        self.pages = Pages()
        self.bars = ProgressBars(self)
        self.open_listeners: list[Callable[[Document], None]] = []
        self.edit_listeners: list[Callable[[Document, Position], None]] = []
        self.initialize_listeners: list[Callable[[], None]] = []
        self.start_listeners: list[Callable[[], None]] = []
        for module in pkgutil.iter_modules(features.__path__):
            importlib.import_module(f"{features.__name__}.{module.name}").register(self)

    def request(self, method: str, options: Any = None) -> Callable[[Handler], Handler]:
        """Answer a request on a thread, from the snapshot of the moment that it arrived."""

        def register(handler: Handler) -> Handler:
            self.feature(method, options)(partial(self._prepare, handler))
            self.protocol.background.add(method)
            return handler

        return register

    def _prepare(
        self, handler: Callable[[Call, Any], Any], params: Any, cancelled: threading.Event
    ) -> Callable[[], Any]:
        snapshot = self.session.workspace.snapshot()

        def work() -> Any:
            view = self.session.view(snapshot, is_own=True)
            call = Call(self.session, view, self.encoding, cancelled, self.bars.report)
            with view.libraries.pauses.request():
                return handler(call, params)

        return work

    def on_initialize(self, listener: Callable[[], None]) -> None:
        """Called when the client's capabilities are known, and before ours are sent."""
        self.initialize_listeners.append(listener)

    def on_started(self, listener: Callable[[], None]) -> None:
        """Called after `initialized`, when the session stands and the client may be asked."""
        self.start_listeners.append(listener)

    def on_opened(self, listener: Callable[[Document], None]) -> None:
        """Called when a document has been opened. It must return at once."""
        self.open_listeners.append(listener)

    def on_edited(self, listener: Callable[[Document, Position], None]) -> None:
        """Called after each change with where its text ends. It must return at once."""
        self.edit_listeners.append(listener)

    def announce(self, text: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        self.window_show_message(types.ShowMessageParams(kind, printable(f"ifly-ls: {text}")))

    def leave(self, code: int) -> NoReturn:
        """End the workers and go. What is stored is always whole, so nothing is waited for."""
        threading.Timer(_LEAVING_SECONDS, os._exit, [code]).start()
        try:
            self.pages.close()
            if hasattr(self, "session"):
                self.session.close()
        finally:
            os._exit(code)


def _is_news(record: logging.LogRecord) -> bool:
    """A flood of one warning would fill the pipe of a client that does not read our log."""
    return next(_times_logged(record.getMessage()[:200])) < 3


@lru_cache(maxsize=100)
def _times_logged(message: str) -> Iterator[int]:
    return itertools.count()


def serve() -> NoReturn:
    # A stray print, ours or a library's, must not reach the protocol's stream.
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    logging.basicConfig(level=logging.WARNING)  # pygls logs the client's options at INFO
    logging.root.handlers[0].addFilter(_is_news)
    server = Server()
    server.protocol.set_writer(LockedWriter(output))
    code = 1
    try:
        for body in messages(sys.stdin.buffer):
            server.protocol.receive(body)
        code = 0
    except SystemExit as exit_:
        code = int(exit_.code or 0)
    except Exception:
        logging.getLogger(__name__).exception("The server failed")
    finally:
        server.leave(code)
