"""The command's standard streams and signals, and the wording of its errors."""

import errno
import io
import os
import signal
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, BinaryIO, TextIO, cast

from lifestep._base.progress import Report, silent
from lifestep._files.buffering import buffering, write_text
from lifestep._files.text import decode, printable

# The library's advice names its keywords, which the command line spells as options.
_ADVICE = {
    "raise max_cells": "raise --max-cells",
    "have no shape": "have no --size",
    "needs a shape as well": "needs a --size as well",
    "give a larger shape": "give a larger --size",
    "world.to_numpy() for the cells alone": "--cells-only for the cells alone",
}


def explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "out of memory; use a smaller board or fewer generations"
    message = str(error)
    for advice, on_the_command_line in _ADVICE.items():
        message = message.replace(advice, on_the_command_line)
    return message


def standard_output() -> TextIO:
    if sys.stdout is None:
        raise ValueError("standard output is closed")
    return sys.stdout


@contextmanager
def _printing() -> Iterator[TextIO]:
    """Standard output, flushed afterwards so that a failure shows. All printing uses this."""
    output = standard_output()
    try:
        yield output
        output.flush()
    except OSError as error:
        # This is how Windows says that a pipe's reader has gone.
        if error.errno == errno.EINVAL and stat.S_ISFIFO(os.fstat(output.fileno()).st_mode):
            raise BrokenPipeError from None
        raise


def print_text(text: str) -> None:
    with _printing() as output:
        write_text(output, text)


def print_line(line: str) -> None:
    """Print one line of a report. It is for people to read, even if it goes through a pipe."""
    print_text(_printable(line, standard_output()) + "\n")


def say(line: str) -> None:
    """Print one line to standard error. If that is closed or full, there is nobody to tell."""
    with suppress(OSError):
        if sys.stderr:
            write_text(sys.stderr, _printable(line, sys.stderr) + "\n")


@contextmanager
def data_output() -> Iterator[BinaryIO]:
    """Standard output for a result: files and pipes get every byte, and a terminal gets text."""
    with _printing() as output, buffering(output.buffer) as stream:
        yield cast(BinaryIO, _Terminal()) if output.isatty() else stream


class _Terminal(io.RawIOBase):
    """A terminal would obey the control codes in a file's comments, so they are spelled out."""

    def write(self, data: Any) -> int:
        lines = decode(bytes(data)).split("\n")
        print_text("\n".join(_printable(line, standard_output()) for line in lines))
        return len(data)


def _printable(line: str, stream: TextIO) -> str:
    """Spell out control codes, and whatever the stream cannot encode, with backslashes."""
    return printable(line).encode(stream.encoding, "backslashreplace").decode(stream.encoding)


@contextmanager
def progress_bar(
    total: int | None, task: str, unit: str = "gen", quiet: bool = False
) -> Iterator[Report]:
    """A bar on a terminal, once the work has taken a second."""
    if quiet or not (sys.stderr and sys.stderr.isatty()):
        yield silent
        return
    from tqdm import tqdm

    with tqdm(desc=task, total=total, unit=unit, delay=1, leave=False) as bar:
        yield lambda done: bar.update(done - bar.n)


def exit_on_signal(number: int, frame: object) -> None:
    """End with the status that the signal would give, but tidy up on the way out."""
    sys.exit(128 + number)


@contextmanager
def handling(names: list[str], handler: Callable[[int, object], None]) -> Iterator[None]:
    """Handle those of the named signals that this system has.

    The command owns its process, so unlike the library it may do this. It leaves alone a signal
    that was claimed before it started, as `nohup` claims SIGHUP.
    """
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    with ExitStack() as afterwards:
        for number in numbers:
            before = signal.getsignal(number)
            if before in (signal.SIG_DFL, exit_on_signal):
                afterwards.callback(signal.signal, number, before)
                signal.signal(number, handler)
        yield
