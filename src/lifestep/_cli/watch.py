"""``lifestep watch``."""

import shutil
import time
from argparse import Namespace
from contextlib import suppress

import numpy as np

from lifestep._base.arguments import MAX_GENERATIONS
from lifestep._base.boxes import Box, extent
from lifestep._cli.messages import output, say, summary
from lifestep._cli.start import only_board, starting_worlds
from lifestep._cli.terminal import full_screen, show
from lifestep._storage.universe import LONE_BOARD
from lifestep._world import World

_HALF_BLOCKS = np.array(list(" \N{UPPER HALF BLOCK}\N{LOWER HALF BLOCK}\N{FULL BLOCK}"))


def watch(options: Namespace) -> int:
    if not 0.01 <= options.fps <= 1000:
        raise ValueError(f"--fps is {options.fps}; it must be from 0.01 to 1000")
    world = only_board(starting_worlds(options, _screen_cells()).worlds, "watch")
    if not output().isatty():
        raise ValueError("watch needs a terminal; for a file, use: lifestep run FILE -o NAME.gif")
    left = MAX_GENERATIONS if options.generations is None else options.generations
    view = range(0), range(0)
    with suppress(KeyboardInterrupt), full_screen():
        while True:
            due = time.monotonic() + 1 / options.fps
            view = _follow(world, view)
            show([*_picture(world, view), _status(world, view)])
            world.step(stride := min(options.every, left))
            time.sleep(max(0, due - time.monotonic()))
            if not stride:
                break
            left -= stride
    say(summary([world]))
    return 0


def _screen_cells() -> tuple[int, int]:
    """Two cells to a character, and a line for the status."""
    columns, lines = shutil.get_terminal_size()
    return 2 * max(1, lines - 1), columns


def _follow(world: World, view: Box) -> Box:
    """The middle of the world. The view moves only to keep up with a pattern that fits in it."""
    universe, spans = world._universe, []
    for live, seen, room, is_open in zip(
        universe.box(), view, _screen_cells(), universe.settings.open, strict=True
    ):
        length = room if is_open else min(room, extent(live))
        strayed = 0 < extent(live) <= length and (live[0] not in seen or live[-1] not in seen)
        start = live.start + (extent(live) - length) // 2
        spans.append(range(start, start + length) if strayed or len(seen) != length else seen)
    return spans[0], spans[1]


def _picture(world: World, view: Box) -> list[str]:
    cells = world._universe.read(LONE_BOARD, view)[0]
    cells = np.pad(cells, [(0, len(cells) % 2), (0, 0)])
    return ["".join(row).rstrip() for row in _HALF_BLOCKS[cells[::2] + 2 * cells[1::2]].tolist()]


def _status(world: World, view: Box) -> str:
    cropped = any(length > len(seen) for length, seen in zip(world.shape, view, strict=True))
    return (
        f"generation {world.generation}, population {world.population}"
        f"{', partly in view' if cropped else ''}; Ctrl-C quits"
    )
