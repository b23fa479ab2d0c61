"""The one thread pool. Its threads last for one call, so a later fork has none to lose."""

import os
from _thread import start_new_thread
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from itertools import starmap
from queue import SimpleQueue
from typing import NoReturn, Self, TypeVar

from lifestep._base.arguments import thread_count
from lifestep._base.interrupts import Task, finish
from lifestep._base.progress import Report, silent
from lifestep._kernel import IN_CELL
from lifestep._kernel.settings import Settings

Item = TypeVar("Item")
Result = TypeVar("Result")

# `map` reads this many items ahead for each thread, so that one slow item leaves no thread idle.
_ITEMS_AHEAD = 8


class _Pool:
    """Threads that take calls from a queue. They are reused, since a new one is slow to start."""

    def __init__(self) -> None:
        self._calls: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._threads = 0
        self._process = os.getpid()

    def grow_to(self, threads: int) -> None:
        if self._process != os.getpid():  # a progress callback forked, and threads are not copied
            self._calls, self._threads, self._process = SimpleQueue(), 0, os.getpid()
        while self._threads < threads:
            start_new_thread(self._serve, ())
            self._threads += 1

    def submit(self, call: Callable[[], None]) -> None:
        self._calls.put(call)

    def _serve(self) -> None:
        for call in iter(self._calls.get, None):
            call()
        self.close()

    def close(self) -> None:
        self._calls.put(None)  # each thread passes this on as it ends


class _CancelledError(Exception):
    """Ends work whose result nobody is waiting for. It never reaches a caller."""


class Workers:
    """Up to `threads` threads, which start when first needed and end with a `with` block."""

    def __init__(self, threads: int, pool: _Pool | None = None) -> None:
        self.threads = threads
        self._pool = pool or _Pool()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self is not ALONE:
            self._pool.close()

    def at_most(self, threads: int) -> "Workers":
        return Workers(max(1, min(threads, self.threads)), self._pool)

    def finish(self, work: Callable[[], object]) -> None:
        """Do work that uses these threads, and that no interrupt may cut short."""
        self._pool.grow_to(self.threads)
        finish(work, repeatable=False, submit=self._pool.submit)

    def each(self, work: Callable[[Item], object], items: Iterable[Item]) -> None:
        """Do `work` on every item. No thread is still at it when this returns or raises."""
        if self.threads == 1:
            for item in items:
                work(item)
        else:
            self.finish(partial(self._share, work, deque(items)))

    def _share(self, work: Callable[[Item], object], queue: deque[Item]) -> None:
        def take_items() -> None:
            while True:
                try:
                    item = queue.popleft()
                except IndexError:
                    return
                work(item)

        tasks = [Task(take_items) for _ in range(min(self.threads, len(queue)))]
        for task in tasks[1:]:
            self._pool.submit(task.run)
        for task in tasks:
            task.run()  # this thread does the first, and any that no other has begun
            task.wait()
        for task in tasks:
            task.result()

    def together(
        self, function: Callable[..., Result], calls: Iterable[tuple[object, ...]]
    ) -> Callable[[], list[Result]]:
        """Work that makes each call of a compiled function once, and returns results in any order.

        This thread takes part, which saves waking another for brief work. That is safe because no
        Python runs between taking a call and storing its result, so no interrupt can lose one.
        Interrupted work can therefore be called again, and carries on.
        """
        waiting = deque(calls)
        results: list[Result] = []

        def take_calls() -> None:
            waiting.append(())  # Each taker brings the empty call that ends it.
            results.extend(starmap(function, iter(waiting.popleft, ())))

        def work() -> list[Result]:
            for task in tasks:
                self._pool.submit(task.run)
            take_calls()
            for task in tasks:
                task.result()
            return results

        tasks = [Task(take_calls) for _ in range(self.threads - 1)]
        self._pool.grow_to(len(tasks))
        return work

    def map(
        self, work: Callable[[Item, Report], Result], items: Iterable[Item]
    ) -> Generator[Result, None, None]:
        """Yield `work(item, check)` for each item in order, reading only a few items ahead.

        Unlike `each`, this can be interrupted. Long work should call `check` often, as it would a
        progress report: it raises once the generator is closed or has failed. An error in reading
        the items is raised after the results of those before it.
        """
        if self.threads == 1:
            for item in items:
                yield work(item, silent)
            return
        self._pool.grow_to(self.threads)
        process = os.getpid()
        pending: deque[Task[Result]] = deque()
        is_cancelled = False

        def check(done: int) -> None:
            if is_cancelled:
                raise _CancelledError

        def start(item: Item) -> Result:
            check(0)
            return work(item, check)

        def next_result() -> Result:
            if os.getpid() != process:
                raise RuntimeError("the worker threads were left behind when the process forked")
            pending[0].wait()
            return pending.popleft().result()

        try:
            for task in _tasks(start, items):
                self._pool.submit(task.run)
                pending.append(task)
                while pending and (pending[0].done or len(pending) > _ITEMS_AHEAD * self.threads):
                    yield next_result()
            while pending:
                yield next_result()
        finally:
            is_cancelled = True
            if os.getpid() == process:
                for task in pending:
                    task.wait()


def _tasks(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Task[Result]]:
    """A task for each item. If reading the items fails, a last task raises that error."""
    try:
        for item in items:
            yield Task(partial(work, item))
    except Exception as error:
        yield Task(partial(_raise, error))


def _raise(error: Exception) -> NoReturn:
    raise error


ALONE = Workers(1)


def workers_for(settings: Settings) -> Workers:
    if settings.workers == 1 or settings.engine_name == IN_CELL or not settings.engine.COMPILED:
        return ALONE
    return Workers(thread_count(settings.workers))
