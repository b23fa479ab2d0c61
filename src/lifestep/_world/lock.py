"""The lock that lets one thread at a time use a world, and that no forked child can hang on."""

import threading
from contextlib import AbstractContextManager
from os import getpid


class WorldLock:
    """Use it as ``with lock.checked():``.

    That enters a plain `RLock`. In an `__enter__` written in Python, Ctrl-C could strike and leave
    the lock held.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._process = getpid()

    def checked(self) -> AbstractContextManager[bool]:
        if self._process != getpid():
            self._check_after_fork()
        return self._lock

    def _check_after_fork(self) -> None:
        """Only the thread that forked lives on in a child, so no other will release the lock."""
        if not self._is_held_by_mistake() and self._lock.acquire(timeout=0.1):
            self._process = getpid()
            self._lock.release()
        elif self._process != getpid():  # Another of the child's threads may have just passed.
            raise RuntimeError(
                "another thread was using this World when the process forked, so its cells may be "
                "half stepped; fork between calls, or give the child a copy made beforehand"
            )

    def _is_held_by_mistake(self) -> bool:
        """A child's thread can get the id of one in the parent, and so seem to hold its lock."""
        if threading.current_thread() is threading.main_thread():  # It made the fork.
            return False
        try:
            threading.Condition(self._lock).notify()  # This raises unless the lock is ours.
        except RuntimeError:
            return False
        return True
