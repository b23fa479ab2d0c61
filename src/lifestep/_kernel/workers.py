"""Worker threads. They last for one call, so there are none to lose across a fork."""

import os
from _thread import start_new_thread
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from queue import SimpleQueue
from typing import Self, TypeVar

from lifestep._base.arguments import thread_count
from lifestep._base.interrupts import Errand, Send, finish
from lifestep._kernel import IN_CELL
from lifestep._kernel.settings import Settings

Item = TypeVar("Item")


class _Pool:
    """Threads that wait for errands. Each keeps its core, which a new thread is slow to find."""

    def __init__(self) -> None:
        self._errands: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._threads: list[int] = []
        self._process = os.getpid()

    def sender(self, threads: int) -> Send | None:
        """None unless so many threads can be had, as after a fork they cannot."""
        with suppress(RuntimeError):
            while len(self._threads) < threads:
                self._threads.extend(map(start_new_thread, [self._serve], [()]))
        usable = len(self._threads) >= threads and self._process == os.getpid()
        return self._errands.put if usable else None

    def _serve(self) -> None:
        while errand := self._errands.get():
            errand()
            del errand  # it may hold the caller's board
        self.close()

    def close(self) -> None:
        self._errands.put(None)  # each thread passes it on


class Workers:
    """Up to so many threads, which start when first needed and end with a `with` block."""

    def __init__(self, threads: int, pool: _Pool | None = None) -> None:
        self.threads, self._pool = threads, pool or _Pool()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self is not ALONE:
            self._pool.close()

    def at_most(self, threads: int) -> "Workers":
        return Workers(max(1, min(threads, self.threads)), self._pool)

    def finish(self, work: Callable[[], object]) -> None:
        """Do work that uses these threads, and that no interrupt may cut short."""
        finish(work, repeatable=False, send=self._pool.sender(self.threads))

    def each(self, work: Callable[[Item], object], items: Iterable[Item]) -> None:
        """Do `work` on every item. No thread is still at it when this returns or raises."""
        if self.threads == 1:
            for item in items:
                work(item)
        else:
            self.finish(lambda: self._share(work, deque(items)))

    def _share(self, work: Callable[[Item], object], queue: deque[Item]) -> None:
        errors: list[BaseException] = []

        def drain() -> None:
            while not errors:
                try:
                    item = queue.popleft()
                except IndexError:
                    return
                work(item)

        send = self._pool.sender(self.threads)
        errands = [Errand(drain, errors, send) for _ in range(min(self.threads, len(queue)) - 1)]
        for errand in errands:
            errand.start()
        try:
            drain()
        except BaseException as error:
            errors.append(error)
        for errand in errands:
            errand.wait()
        if errors:
            raise errors[0]


ALONE = Workers(1)


def workers_for(settings: Settings) -> Workers:
    if settings.workers == 1 or settings.engine_name == IN_CELL or not settings.engine.THREADED:
        return ALONE
    return Workers(thread_count(settings.workers))
