"""The worlds that a command starts from, and how it describes them."""

import io
import os
import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from typing import Any, BinaryIO

import numpy as np

from lifestep._base.types import Edges
from lifestep._files.names import nearest, spelled_out
from lifestep._files.reading import Contents, load, load_text
from lifestep._files.request import Request
from lifestep._rules.rule import Rule
from lifestep._step.soup import soup
from lifestep._world import World, universe_of

Facts = dict[str, Any]  # The keys are the library's own names, and None is an unknown value.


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


def describe(worlds: list[World]) -> Facts:
    """The worlds of one input, taken together. They have the same rule and edges."""
    first, is_alone = worlds[0], len(worlds) == 1
    with universe_of(first) as universe:
        return {
            "boards": sum(prod(world.shape[:-2]) for world in worlds),
            "shape": first.shape if is_alone else None,
            "origin": first.origin if is_alone else None,
            "population": sum(int(np.sum(world.population)) for world in worlds),
            "generation": max(world.generation for world in worlds),
            "rule": universe.settings.rule,
            "edges": first.edges,
        }


def summary(worlds: list[World]) -> str:
    facts = describe(worlds)
    rule = f"rule {facts['rule']}" if isinstance(facts["rule"], Rule) else facts["rule"]
    return (
        f"generation {facts['generation']}, population {facts['population']}, "
        f"{dimensions(facts)}, {rule}, edges {edge_names(facts['edges'])}"
    )


def edge_names(edges: Edges) -> str:
    return edges if isinstance(edges, str) else ",".join(edges)


def dimensions(facts: Facts) -> str:
    if not facts["shape"]:
        return f"{facts['boards']} boards"
    *batch, rows, columns = facts["shape"]
    boards = f"{' x '.join(map(str, batch))} boards of " if batch else ""
    return f"{boards}{rows} rows x {columns} columns"
