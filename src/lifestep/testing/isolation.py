"""Running an entry in another process, where a crash or an endless loop harms nothing.

`multiprocessing` would run the caller's script again, and fix its start method for good.
"""

import io
import os
import pickle
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from multiprocessing.connection import wait
from subprocess import PIPE, Popen, TimeoutExpired
from typing import Any

PATIENCE = 30  # seconds that a job may go without yielding
_FORK_PATIENCE = 20  # seconds; a library with threads of its own, like JAX, hangs in a fork
_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class StoppedError(Exception):
    """A job's process crashed or hung."""


def in_new_process(job: Callable[[], Iterator[Any]]) -> Iterator[Any]:
    """Yield what the job yields. The job must pickle, and must not yield None."""
    process: Any = Popen([sys.executable, "-c", _SERVE, *sys.path], stdin=PIPE, stdout=PIPE)
    with process, ThreadPoolExecutor(1) as reader:
        try:
            with process.stdin:
                pickle.dump(job, process.stdin)
            while (item := reader.submit(pickle.load, process.stdout).result(PATIENCE)) is not None:
                yield item
            with suppress(TimeoutExpired):
                process.wait(2)  # The entry may have temporary files to remove.
        except TimeoutError:
            raise StoppedError(f"gave no answer in {PATIENCE} s") from None
        except EOFError:
            raise StoppedError(f"crashed the interpreter (status {process.wait()})") from None
        finally:
            process.kill()


def serve() -> None:
    """The new process's side. The items go where standard output went."""
    items = os.fdopen(os.dup(1), "wb")
    _drop_output()
    if sys.platform != "win32":  # A fork that kept the pipe open would hide this process's end.
        os.register_at_fork(after_in_child=items.close)
    with suppress(KeyboardInterrupt):  # The parent has had the Ctrl-C too.
        for item in chain(pickle.load(sys.stdin.buffer)(), [None]):
            pickle.dump(item, items)
            items.flush()


def in_fork(work: Callable[[], int]) -> int | None:
    """What `work` returns in a copy of this process, or None if it raises, crashes or hangs."""
    receiver, sender = os.pipe()
    with warnings.catch_warnings(action="ignore"):  # Python warns that a fork may hang.
        child = os.fork()
    if child == 0:
        try:
            signal.alarm(2 * _FORK_PATIENCE)  # It must end even if its parent is killed.
            _drop_output()
            os.write(sender, b"%d" % work())
        finally:
            os._exit(0)
    try:
        os.close(sender)
        answer = wait([receiver], _FORK_PATIENCE) and os.read(receiver, 32)
        return int(answer) if answer else None
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        os.close(receiver)


def _drop_output() -> None:
    nowhere = io.FileIO(os.devnull, "w")
    os.dup2(nowhere.fileno(), 1)
    # Text that waited in a buffer would pass for the entry's memory.
    sys.stdout = io.TextIOWrapper(nowhere, "utf-8", "replace", write_through=True)
