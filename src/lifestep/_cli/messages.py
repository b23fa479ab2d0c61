"""What the command tells the person at the terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from lifestep._base.progress import Report, silent
from lifestep._rules.rule import Rule
from lifestep._world import World


def printable(line: str, stream: TextIO) -> str:
    """With control codes, and what the stream cannot encode, spelled out."""
    line = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
    return line.encode(stream.encoding, "backslashreplace").decode(stream.encoding)


def say(line: str) -> None:
    """Print one line to standard error. If that is closed or full, there is nobody to tell."""
    with suppress(OSError):
        if sys.stderr:
            print(printable(line, sys.stderr), file=sys.stderr)


def output() -> TextIO:
    if sys.stdout is None:
        raise ValueError("standard output is closed")
    return sys.stdout


def edge_names(world: World) -> str:
    return world.edges if isinstance(world.edges, str) else ",".join(world.edges)


def dimensions(worlds: list[World]) -> str:
    if len(worlds) > 1:
        return f"{len(worlds)} boards"
    *batch, rows, columns = worlds[0].shape
    boards = f"{' x '.join(map(str, batch))} boards of " if batch else ""
    return f"{boards}{rows} rows x {columns} columns"


def population(worlds: list[World]) -> int:
    return sum(int(world._universe.populations().sum()) for world in worlds)


def summary(worlds: list[World]) -> str:
    rule = worlds[0]._universe.settings.rule
    return (
        f"generation {max(world.generation for world in worlds)}, population {population(worlds)}, "
        f"{dimensions(worlds)}, {'rule ' * isinstance(rule, Rule)}{rule}, "
        f"edges {edge_names(worlds[0])}"
    )


@contextmanager
def progress_bar(total: int | None, task: str, unit: str = "gen") -> Iterator[Report]:
    """A bar on a terminal, once the work has taken a second."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield silent
        return
    from tqdm import tqdm

    with tqdm(desc=task, total=total, unit=unit, delay=1, leave=False) as bar:
        yield lambda done: bar.update(done - bar.n)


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
