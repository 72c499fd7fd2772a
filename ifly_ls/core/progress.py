"""How long work tells its caller where it stands."""

from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    title: str
    done: int
    total: int  # 0 while unknown

    @property
    def finished(self) -> bool:
        return 0 < self.total <= self.done


Report = Callable[[Progress], None]


def unreported(progress: Progress) -> None:
    """For callers that show no progress."""
