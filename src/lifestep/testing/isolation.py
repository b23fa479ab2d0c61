"""Running an entry in a process of its own, where a crash or an endless loop harms nothing."""

import multiprocessing
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

PATIENCE = 30  # seconds that a job may go without yielding

Job = Callable[[], Iterator[Any]]


class StoppedError(Exception):
    """A job's process crashed or hung."""


def isolated(job: Job, start_method: str, patience: float | None = None) -> Iterator[Any]:
    """Yield what the job yields, in another process. What it prints is dropped."""
    patience = patience or PATIENCE
    context: Any = multiprocessing.get_context(start_method)
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_work, args=(job, sender))
    # Python warns that a fork may hang if there are threads. That ends here as any hang does.
    with sender, warnings.catch_warnings(action="ignore"):
        process.start()
    try:
        while receiver.poll(patience):
            if not (items := receiver.recv()):
                return
            yield from items
        raise StoppedError(f"gave no answer in {patience} s")
    except (EOFError, BrokenPipeError):
        process.join(patience)
        raise StoppedError(f"crashed the interpreter (status {process.exitcode})") from None
    finally:
        process.kill()
        process.join()
        receiver.close()


def _work(job: Job, sender: Any) -> None:
    """Send each item in a list, and an empty list at the end."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    with suppress(KeyboardInterrupt, BrokenPipeError):  # The parent has had the Ctrl-C too.
        for item in job():
            sender.send([item])
        sender.send([])
