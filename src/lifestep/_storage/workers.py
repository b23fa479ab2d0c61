"""Worker threads. They last for one call, so there are none to lose across a fork."""

from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Self, TypeVar

from lifestep._base.arguments import thread_count
from lifestep._engines.settings import Settings

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

Item = TypeVar("Item")


class Workers:
    """The calling thread, and up to ``count - 1`` more that start when first needed."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool: ThreadPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool is not None:
            self._pool.shutdown()

    def each(self, work: Callable[[Item], object], items: Iterable[Item]) -> None:
        """Do `work` on every item. No thread is still at it when this returns or raises."""
        if self.count == 1:
            for item in items:
                work(item)
            return
        queue = deque(items)

        def drain() -> None:
            while True:
                try:
                    item = queue.popleft()
                except IndexError:
                    return
                work(item)

        threads = []
        try:
            # If the system will start no more threads, this one does their share.
            with suppress(RuntimeError):
                for _ in range(min(self.count, len(queue)) - 1):
                    threads.append(self._executor().submit(drain))
            drain()
        finally:
            queue.clear()
            for thread in threads:
                thread.exception()
        for thread in threads:
            thread.result()

    def _executor(self) -> "ThreadPoolExecutor":
        if self._pool is None:
            from concurrent.futures import ThreadPoolExecutor  # slow to import, and seldom needed

            self._pool = ThreadPoolExecutor(self.count - 1, "lifestep")
        return self._pool


ALONE = Workers(1)


def workers_for(settings: Settings) -> Workers:
    if settings.workers == 1 or not settings.engine.THREADED:
        return ALONE
    return Workers(thread_count(settings.workers))
