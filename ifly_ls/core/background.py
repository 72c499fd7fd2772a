"""Work that can be given up on."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

T = TypeVar("T")
_POLL_SECONDS = 0.005


def in_background(work: Callable[[], T]) -> Future[T]:
    """Unlike an executor's threads, this one cannot keep the program from ending."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def in_time(future: Future[Any], is_late: Callable[[], bool]) -> bool:
    """Waits for the work until it is late. It goes on either way."""
    while not (future.done() or is_late()):
        wait([future], _POLL_SECONDS)
    return future.done()
