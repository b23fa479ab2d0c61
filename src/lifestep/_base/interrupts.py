"""Keeping boards whole when Ctrl-C arrives, without touching any signal handler.

Python runs handlers on the main thread alone, and only between bytecodes. So one compiled call is
never cut short, and neither is anything on another thread.
"""

from _thread import allocate_lock, get_ident, start_new_thread
from collections.abc import Callable
from threading import main_thread

Send = Callable[[Callable[[], None]], object]


class Errand:
    """Work for another thread. Unlike `threading.Thread`'s, its methods survive an interrupt.

    It gets a new thread, unless `send` is a built-in method that hands it to a waiting one.
    """

    def __init__(
        self, work: Callable[[], object], errors: list[BaseException], send: Send | None = None
    ) -> None:
        self._work, self._errors, self._send, self.done = work, errors, send, False
        self._thread: list[object] = []
        self._running = allocate_lock()
        self._running.acquire()

    def start(self) -> None:
        try:
            # No bytecode runs between starting the work and noting that it has started.
            if self._send and not self._thread:
                self._thread.extend(map(self._send, [self._run]))
            elif not self._thread:
                self._thread.extend(map(start_new_thread, [self._run], [()]))
        except (RuntimeError, MemoryError):
            if self._thread:
                raise
            self._run()  # the system has no more threads to give

    def _run(self) -> None:
        try:
            self._work()
        except BaseException as error:
            self._errors.append(error)
        self.done = True
        self._running.release()

    def wait(self) -> None:
        self._running.acquire()


def finish(work: Callable[[], object], repeatable: bool = True, send: Send | None = None) -> None:
    """Do `work` to its end, and only then raise what a signal handler raised meanwhile.

    Repeatable work, which can be called again after stopping anywhere, is moved to another thread
    only if it is interrupted. Other work starts there, which costs tens of microseconds.
    """
    if get_ident() != main_thread().ident:
        work()
        return
    errors: list[BaseException] = []
    errand = Errand(work, errors, send)
    try:
        if repeatable:
            work()
            errand.done = True
    except BaseException as error:
        errors.append(error)
    while not errand.done:
        try:
            # Two signals can be due at once, and the second would strike at the end of this loop.
            while not errand.done:
                try:
                    errand.start()
                    errand.wait()
                except BaseException as error:
                    errors.append(error)
        except BaseException as error:
            errors.append(error)
    if errors:
        del errors[1:]
        raise errors.pop()  # left in the list, it would hold its own traceback in a cycle


def note_generation(error: BaseException, generation: int | None) -> None:
    if generation is None:
        error.add_note("lifestep failed while writing, and left the board partly written")
    else:
        error.add_note(f"lifestep stopped with every cell at generation {generation}")
