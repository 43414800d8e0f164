"""Results that visitors share. Keys are digests of content that the asker already holds, and memory is bounded."""

import hashlib
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from cachetools import LRUCache

T = TypeVar("T")


def key_of(*inputs: object) -> str:
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:24]


class Cache(Generic[T]):
    def __init__(self, megabytes: int, size: Callable[[T], int]) -> None:
        self.entries: LRUCache[str, T] = LRUCache(
            megabytes * 2**20, lambda value: min(size(value), megabytes * 2**19)
        )
        self.lock = threading.Lock()

    def __contains__(self, key: str) -> bool:
        with self.lock:
            return key in self.entries

    def get(self, key: str, make: Callable[[], T]) -> T:
        with self.lock:
            if key in self.entries:
                return self.entries[key]
        value = make()  # outside the lock, so that one slow request holds up nobody
        with self.lock:
            self.entries[key] = value
        return value
