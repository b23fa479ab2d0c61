"""The ``lifestep`` command."""

import os
import sys
from collections.abc import Sequence

from lifestep._base.errors import AdviceError
from lifestep._cli import info, run, watch
from lifestep._cli.messages import say
from lifestep._cli.options import parser

_COMMANDS = {"run": run.run, "watch": watch.watch, "info": info.info}
_MISTAKE, _INTERRUPTED, _BROKEN_PIPE = 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    try:
        options = parser().parse_args(arguments)
        status = _COMMANDS[options.command](options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        say("lifestep: interrupted")
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except (OSError, ValueError, ImportError, MemoryError) as error:
        say(f"lifestep: {_explain(error)}")
        return _MISTAKE
    return status


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "out of memory; use a smaller board or fewer generations"
    if isinstance(error, AdviceError):
        return error.spelled(max_cells="--max-cells", shape="--size")
    return str(error)
