"""The worlds that a command starts from: a file, standard input, a named pattern or a soup."""

import io
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from lifestep._files.names import nearest, spelled_out
from lifestep._files.reading import Contents, load, load_text
from lifestep._files.request import Request
from lifestep._step.soup import soup
from lifestep._world import World


def starting_worlds(options: Namespace, soup_size: tuple[int, int] = (64, 64)) -> Contents:
    if (options.file is None) == (options.soup is None):
        raise ValueError("give either a FILE (- for standard input) or --soup SEED")
    request = Request(
        options.rule,
        options.edges,
        options.size,
        options.max_cells,
        options.workers,
        options.engine,
    )
    if options.soup is not None:
        size, density = options.size or soup_size, options.density
        request.check_size(size)
        cells = soup(size, 0.5 if density is None else density, rng=options.soup)
        return Contents("soup", [World(cells, **request.settings())])
    if options.density is not None:
        raise ValueError("--density is for a soup; leave it out, or give --soup SEED for the file")
    with opened(options.file) as (stream, name):
        if options.file == "-":  # read whole, since on Windows a pipe claims that it can seek
            return load_text(stream.read(), name, request)
        return load(stream, name, request)


@contextmanager
def opened(name: str) -> Iterator[tuple[BinaryIO, str]]:
    """A file, standard input, or else a named pattern; and what to call it."""
    if name == "-":
        if sys.stdin is None:
            raise ValueError("standard input is closed")
        yield sys.stdin.buffer, "standard input"
    elif not os.path.isfile(name) and (runs := spelled_out(name)):
        yield io.BytesIO(runs.encode()), name
    elif not os.path.lexists(name) and (near := nearest(name, 0.5)):
        raise ValueError(f"{name}: no such file or pattern; the nearest patterns are {near}")
    else:
        with open(name, "rb") as stream:
            yield stream, name


def only_board(worlds: list[World], purpose: str) -> World:
    if len(worlds) > 1 or len(worlds[0].shape) > 2:
        raise ValueError(f"{purpose} takes one board, and the input holds several")
    return worlds[0]
