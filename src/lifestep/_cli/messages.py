"""What the command tells the person at the terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

import numpy as np

from lifestep._base.progress import Report, silent
from lifestep._world import World


def say(line: str, stream: TextIO | None = None) -> None:
    """Print one line, by default to standard error, with any control codes in it spelled out."""
    stream = stream or sys.stderr
    line = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
    print(line.encode(stream.encoding, "backslashreplace").decode(stream.encoding), file=stream)


def edge_names(world: World) -> str:
    return world.edges if isinstance(world.edges, str) else ",".join(world.edges)


def dimensions(worlds: list[World]) -> str:
    if len(worlds) > 1:
        return f"{len(worlds)} boards"
    *batch, rows, columns = worlds[0].shape
    boards = f"{' x '.join(map(str, batch))} boards of " if batch else ""
    return f"{boards}{rows} rows x {columns} columns"


def population(worlds: list[World]) -> int:
    return sum(int(np.sum(world.population)) for world in worlds)


def summary(worlds: list[World]) -> str:
    return (
        f"generation {max(world.generation for world in worlds)}, population {population(worlds)}, "
        f"{dimensions(worlds)}, rule {worlds[0].rule}, edges {edge_names(worlds[0])}"
    )


@contextmanager
def progress_bar(total: int, task: str) -> Iterator[Report]:
    """A bar on a terminal, once the work has taken a second."""
    if not sys.stderr.isatty():
        yield silent
        return
    from tqdm import tqdm

    with tqdm(desc=task, total=total, unit="gen", delay=1, leave=False) as bar:
        yield lambda done: bar.update(done - bar.n)


def shifted(report: Report, already: int) -> Report:
    """The report for a part of the work that follows `already` generations."""
    return lambda done: report(already + done)
