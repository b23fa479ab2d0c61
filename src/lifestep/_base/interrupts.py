"""Keeping boards whole when Ctrl-C arrives, without touching any signal handler.

Python runs signal handlers only on the main thread. Work that must not stop half way is therefore
given to another thread, while the main one waits and holds back whatever the handlers raise.

An interrupt can strike inside the Python code of `threading.Thread` or `concurrent.futures`, and
leave one of their locks held. So only plain locks and `_thread` are used here.
"""

from _thread import start_new_thread
from collections.abc import Callable
from threading import Lock, get_ident, main_thread
from typing import Generic, TypeVar

Result = TypeVar("Result")
Submit = Callable[[Callable[[], None]], object]  # has another thread make a call

_WAKE_SECONDS = 0.05  # on Windows, Ctrl-C does not end a wait for a lock


class Task(Generic[Result]):
    """Work that is done once, by the first thread to call `run`."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self.done = False
        self._work = work
        self._error: BaseException | None = None
        self._claimed = Lock()
        self._unfinished = Lock()
        self._unfinished.acquire()

    def run(self) -> None:
        if not self._claimed.acquire(blocking=False):
            return
        try:
            self._result = self._work()
        except BaseException as error:
            self._error = error
        del self._work  # it may hold the caller's board
        self.done = True
        self._unfinished.release()

    def wait(self) -> None:
        while not self.done:
            self._unfinished.acquire(timeout=_WAKE_SECONDS)

    def result(self) -> Result:
        """Wait for the work, and return what it returned or raise what it raised."""
        self.wait()
        if self._error is None:
            return self._result
        try:
            raise self._error
        finally:
            self._error = None  # its traceback leads back here, which would make a cycle


def _submit_to_new_thread(call: Callable[[], None]) -> None:
    start_new_thread(call, ())


def finish(
    work: Callable[[], object], repeatable: bool = True, submit: Submit = _submit_to_new_thread
) -> None:
    """Do `work` to its end, and only then raise what a signal handler raised meanwhile.

    Work is `repeatable` if it can be called again after stopping anywhere. Such work starts on
    this thread, and moves only if it is interrupted, which saves tens of microseconds.
    """
    if get_ident() != main_thread().ident:
        work()
        return
    task = Task(work)
    errors: list[BaseException] = []
    try:
        if repeatable:
            work()
            return
    except BaseException as error:
        errors.append(error)
    while not task.done:
        try:
            _wait_through_interrupts(task, submit, errors)
        except BaseException as error:  # a second signal struck while the first was being noted
            errors.append(error)
    if errors:
        del errors[1:]
        raise errors.pop()  # left in the list, it would hold its own traceback in a cycle
    task.result()


def _wait_through_interrupts(
    task: Task[object], submit: Submit, errors: list[BaseException]
) -> None:
    """An interrupt may come before or after `submit` has its effect, so each try submits again."""
    while not task.done:
        try:
            try:
                submit(task.run)
            except (RuntimeError, MemoryError):  # the system has no thread to give
                task.run()
                raise
            task.wait()
        except BaseException as error:
            errors.append(error)


def note_generation(error: BaseException, generation: int | None) -> None:
    if generation is None:
        error.add_note("lifestep failed while writing, and left the board partly written")
    else:
        error.add_note(f"lifestep stopped with every cell at generation {generation}")
