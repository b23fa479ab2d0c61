"""The ``lifestep`` command. Each subcommand is a function in the module of the same name."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TextIO

from lifestep._cli.console import exit_on_signal, explain, handling, say
from lifestep._cli.options import parser

_MISTAKE, _INTERRUPTED, _BROKEN_PIPE = 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    try:
        with handling(["SIGTERM", "SIGHUP"], exit_on_signal):
            options = parser().parse_args(arguments)
            # Only this command is imported, since importing `watch` doubles the time to start.
            module = import_module(f"{__name__}.{options.command}")
            status: int = getattr(module, options.command)(options)
            return status
    except KeyboardInterrupt:
        say("lifestep: interrupted")
        return _INTERRUPTED
    except BrokenPipeError:
        return _BROKEN_PIPE
    except (OSError, ValueError, ImportError, MemoryError) as error:
        say(f"lifestep: {explain(error)}")
        return _MISTAKE
    finally:
        _flush(sys.stdout)
        _flush(sys.stderr)


def _flush(stream: TextIO | None) -> None:
    """Flush, or else drop what is left. Python would fail again at exit, and change the status."""
    if stream is None:
        return
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
