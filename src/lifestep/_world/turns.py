"""Taking turns with a world, also after a fork."""

import threading
from contextlib import AbstractContextManager
from os import getpid
from typing import Any


class Turns:
    """`with turns.lock():` is a plain lock's own `with`, which no interrupt can leave held."""

    def __init__(self) -> None:
        self._lock: Any = threading.RLock()
        self._process = getpid()

    def lock(self) -> AbstractContextManager[bool]:
        if self._process != getpid():
            self._adopt()
        return self._lock  # type: ignore[no-any-return]

    def _adopt(self) -> None:
        """Only the forking thread lives on in a child, as its main thread."""
        # A new thread may be given the identity of one that is gone, and so seem to own its lock.
        usurped = self._lock._is_owned() and threading.current_thread() != threading.main_thread()
        if not usurped and self._lock.acquire(timeout=0.1):
            self._process = getpid()
            self._lock.release()
        elif self._process != getpid():  # or another thread of this process came first
            raise RuntimeError(
                "another thread was using this World when the process forked, so its cells may be "
                "half stepped; fork between calls, or give the child a copy made beforehand"
            )
