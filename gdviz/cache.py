"""Results that visitors share, in bounded memory. Keys are digests of what the asker already holds."""

import hashlib
import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar
from weakref import WeakSet, WeakValueDictionary

from cachetools import LRUCache

from gdviz.progress import pulse

T = TypeVar("T")
_CACHES: "WeakSet[Cache[Any]]" = WeakSet()


def key_of(*inputs: object) -> str:
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:24]


def clear_all() -> None:
    for cache in list(_CACHES):
        with cache.lock:
            cache.entries.clear()


def shrink_all(share: float) -> None:
    """This also empties them."""
    for cache in list(_CACHES):
        with cache.lock:
            cache.entries = _entries(share * cache.entries.maxsize, cache.size)


def _entries(room: float, size: Callable[[T], int]) -> LRUCache[str, T]:
    """A huge value counts as half of the room, so that it is kept without pushing out all the rest."""
    return LRUCache(room, lambda value: min(size(value), room // 2))


class Cache(Generic[T]):
    """`size` gives a value's bytes."""

    def __init__(self, megabytes: int, size: Callable[[T], int]) -> None:
        self.size, self.entries = size, _entries(megabytes * 2**20, size)
        self.lock = threading.Lock()
        self.turns = WeakValueDictionary[str, threading.Lock]()
        _CACHES.add(self)

    def __contains__(self, key: str) -> bool:
        with self.lock:
            return key in self.entries

    def find(self, key: str) -> T | None:
        with self.lock:
            return self.entries.get(key)

    def put(self, key: str, value: T) -> None:
        with self.lock:
            self.entries[key] = value

    def get(self, key: str, make: Callable[[], T]) -> T:
        """When a class opens one link together, the first makes the value. Only those who want it wait."""
        with self.lock:
            turn = self.turns.setdefault(key, threading.Lock())
        while not turn.acquire(timeout=0.1):
            pulse()
        try:
            with self.lock:
                if key in self.entries:
                    return self.entries[key]
            value = make()
            self.put(key, value)
            return value
        finally:
            turn.release()
