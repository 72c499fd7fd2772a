"""Loading a model in the background, so that a download holds up no request."""

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from ifly_ls.core.errors import IflyError

T = TypeVar("T")


class Loading(Generic[T]):
    def __init__(self, load: Callable[[], T], then: Callable[[], None] = lambda: None) -> None:
        self.value: T | None = None
        self.fault = ""
        self.started = self.ended = time.monotonic()
        self.done = threading.Event()

        def run() -> None:
            try:
                self.value = load()
            except IflyError as error:
                self.fault = str(error).rstrip(".")
            except Exception as error:  # whatever a damaged model makes its library raise
                self.fault = f"{type(error).__name__}: {error}"
            finally:
                self.ended = time.monotonic()
                self.done.set()
                then()

        threading.Thread(target=run, name="ifly-model", daemon=True).start()
