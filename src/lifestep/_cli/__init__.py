"""The ``lifestep`` command."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import TextIO, cast

from lifestep._cli.messages import explain, say
from lifestep._cli.options import parser
from lifestep._cli.signals import handling, leave

_MISTAKE, _INTERRUPTED, _BROKEN_PIPE = 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    try:
        with handling(SIGTERM=leave, SIGHUP=leave):
            try:
                options = parser().parse_args(arguments)
                module = import_module(f"{__name__}.{options.command}")  # no other is paid for
                return int(getattr(module, options.command)(options))
            finally:
                _flush(sys.stdout)
    except KeyboardInterrupt:
        say("lifestep: interrupted")
        return _INTERRUPTED
    except BrokenPipeError:
        return _BROKEN_PIPE
    except (OSError, ValueError, ImportError, MemoryError) as error:
        say(f"lifestep: {explain(error)}")
        return _MISTAKE
    finally:
        with suppress(OSError):
            _flush(sys.stderr)


def _flush(stream: TextIO | None) -> None:
    try:
        if stream:
            stream.flush()
    except OSError:
        # Python flushes once more as it exits, and would complain again and change the status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), cast(TextIO, stream).fileno())
        raise
