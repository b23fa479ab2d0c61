"""The ``lifestep`` command. Each subcommand is a function in the module of the same name."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import TextIO

from lifestep._cli.console import exit_on_signal, explain, handling, say
from lifestep._cli.options import parser

_MISTAKE, _INTERRUPTED, _BROKEN_PIPE = 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    try:
        with handling(["SIGTERM", "SIGHUP"], exit_on_signal):
            return _run_command(arguments)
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


def _run_command(arguments: Sequence[str] | None) -> int:
    try:
        options = parser().parse_args(arguments)
        # Only this command is imported. With `watch`, the others would take twice as long to start.
        module = import_module(f"{__name__}.{options.command}")
        status: int = getattr(module, options.command)(options)
        return status
    finally:
        _flush(sys.stdout)


def _flush(stream: TextIO | None) -> None:
    if stream is None:
        return
    try:
        stream.flush()
    except OSError:
        # Python flushes once more as it exits, and would complain again and change the status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise
