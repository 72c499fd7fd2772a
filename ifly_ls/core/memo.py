"""Values that are made on first use."""

import threading
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar
from weakref import WeakMethod

K = TypeVar("K")
V = TypeVar("V")


class Memo(dict[K, V]):
    """A dictionary that fills itself: cheaper to make and to ask than `functools.cache`."""

    def __init__(self, make: Callable[[K], V]) -> None:
        self._make = make

    @classmethod
    def of_method(cls, method: Callable[[K], V]) -> "Memo[K, V]":
        """For the method's owner to keep. A circle would keep it until a full collection."""
        weak: Any = WeakMethod(method)
        return cls(lambda key: weak()(key))

    def __missing__(self, key: K) -> V:
        value = self[key] = self._make(key)
        return value


class once(cached_property[V]):
    """A cached property that is made only once, however many threads ask for it first."""

    _lock = threading.RLock()

    def __get__(self, instance: Any, owner: Any = None) -> V:  # type: ignore[override]
        with self._lock:
            value: V = super().__get__(instance, owner)
            return value
