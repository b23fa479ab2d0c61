"""Worker threads. They last for one batch of work, so there are none to lose across a fork."""

from _thread import allocate_lock
from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from lifestep._base.arguments import thread_count
from lifestep._base.interrupts import Errand, finish
from lifestep._engines.settings import Settings

Item = TypeVar("Item")


class Workers(NamedTuple):
    threads: int

    def each(self, work: Callable[[Item], object], items: Iterable[Item]) -> None:
        """Do `work` on every item. No thread is still at it when this returns or raises."""
        if self.threads == 1:
            for item in items:
                work(item)
        else:
            finish(lambda: self._share(work, deque(items)), repeatable=False)

    def _share(self, work: Callable[[Item], object], queue: deque[Item]) -> None:
        errors: list[BaseException] = []

        def drain() -> None:
            while not errors:
                try:
                    item = queue.popleft()
                except IndexError:
                    return
                work(item)

        def help_out() -> None:
            started.release()
            drain()

        # A new thread may be queued behind this one. Waking from a wait finds an idle core.
        started = allocate_lock()
        started.acquire()
        errands = [Errand(help_out, errors) for _ in range(min(self.threads, len(queue)) - 1)]
        for errand in errands:
            errand.start()
            started.acquire()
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
    if settings.workers == 1 or not settings.engine.THREADED:
        return ALONE
    return Workers(thread_count(settings.workers))
