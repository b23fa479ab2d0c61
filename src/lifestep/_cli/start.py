"""The worlds that a command starts from: a file, standard input or a soup."""

import io
import sys
from argparse import Namespace

from lifestep._boards.soup import soup
from lifestep._files.reading import Contents, load
from lifestep._files.request import Request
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
    if options.file == "-":
        if sys.stdin is None:
            raise ValueError("standard input is closed")
        # Read whole, since on Windows a pipe claims that it can seek.
        return load(io.BytesIO(sys.stdin.buffer.read()), "standard input", request)
    with open(options.file, "rb") as stream:
        return load(stream, options.file, request)


def only_board(worlds: list[World], purpose: str) -> World:
    if len(worlds) > 1 or len(worlds[0].shape) > 2:
        raise ValueError(f"{purpose} takes one board, and the input holds several")
    return worlds[0]
