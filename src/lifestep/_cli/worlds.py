"""The worlds that a command starts from, and how it describes them."""

import io
import os
import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import numpy as np

from lifestep._files.names import nearest, spelled_out
from lifestep._files.reading import Contents, load, load_text
from lifestep._files.request import Request
from lifestep._step.soup import soup
from lifestep._world import World, universe_of


def starting_worlds(options: Namespace, soup_size: tuple[int, int] = (64, 64)) -> Contents:
    """Read a file, standard input or a named pattern, or make a soup."""
    if (options.file is None) == (options.soup is None):
        raise ValueError("give either a FILE (- for standard input) or --soup SEED")
    request = Request(
        rule=options.rule,
        edges=options.edges,
        shape=options.size,
        max_cells=options.max_cells,
        workers=options.workers,
        engine=options.engine,
    )
    if options.soup is not None:
        size = options.size or soup_size
        request.check_size(size)
        cells = soup(size, soup_density(options), rng=options.soup)
        return Contents("soup", [World(cells, **request.settings())])
    if options.density is not None:
        raise ValueError("--density is for a soup; leave it out, or give --soup SEED for the file")
    with opened(options.file) as (stream, name):
        if options.file == "-":
            # It is read whole, since on Windows a pipe claims that it can seek.
            return load_text(stream.read(), name, request)
        return load(stream, name, request)


def soup_density(options: Namespace) -> float:
    return 0.5 if options.density is None else float(options.density)


@contextmanager
def opened(name: str) -> Iterator[tuple[BinaryIO, str]]:
    """A file, standard input, or else a named pattern; and what to call it."""
    if name == "-":
        if sys.stdin is None:
            raise ValueError("standard input is closed")
        yield sys.stdin.buffer, "standard input"
    elif not os.path.isfile(name) and (rle := spelled_out(name)):
        yield io.BytesIO(rle.encode()), name
    elif not os.path.lexists(name) and not re.search(r"[./\\]", name):
        near = nearest(name, 0.5)
        raise ValueError(
            f"{name}: no such file or pattern; 'lifestep info' lists the known names"
            + (f", and the nearest are {near}" if near else "")
        )
    else:
        with open(name, "rb") as stream:
            yield stream, name


def is_one_board(worlds: list[World]) -> bool:
    return len(worlds) == 1 and len(worlds[0].shape) == 2


def only_board(worlds: list[World], purpose: str) -> World:
    if not is_one_board(worlds):
        raise ValueError(f"{purpose} takes one board, and the input holds several")
    return worlds[0]


def summary(worlds: list[World]) -> str:
    first = worlds[0]
    generation = max(world.generation for world in worlds)
    rule = rule_name(first) if isinstance(first.rule, np.ndarray) else f"rule {first.rule}"
    return (
        f"generation {generation}, population {population(worlds)}, {dimensions(worlds)}, "
        f"{rule}, edges {edge_names(first)}"
    )


def rule_name(world: World) -> str:
    """For a batch with a rule for each board, this says how many there are."""
    with universe_of(world) as universe:
        return str(universe.settings.rule)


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
