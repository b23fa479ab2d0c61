"""Borrowing the whole terminal, and giving it back."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from lifestep._cli.signals import handling, leave

# The alternate screen, no cursor and no line wrapping; and the reverse.
_ENTER, _LEAVE = "\x1b[?1049h\x1b[?25l\x1b[?7l", "\x1b[?7h\x1b[?25h\x1b[?1049l"
_HOME, _CLEAR_LINE, _CLEAR_BELOW = "\x1b[H", "\x1b[K", "\x1b[J"


def _send(text: str) -> None:
    sys.stdout.buffer.write(text.encode(sys.stdout.encoding, "replace"))
    sys.stdout.buffer.flush()


def show(lines: list[str]) -> None:
    _send(_HOME + "\r\n".join(_CLEAR_LINE + line for line in lines) + _CLEAR_BELOW)


def _suspend(number: int, frame: object) -> None:
    _send(_LEAVE)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    signal.signal(number, _suspend)
    _send(_ENTER)


@contextmanager
def full_screen() -> Iterator[None]:
    with handling(SIGQUIT=leave, SIGTSTP=_suspend):
        try:
            _send(_ENTER)
            yield
        finally:
            _send(_LEAVE)
