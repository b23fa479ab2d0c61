"""The commands and their options."""

import re
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from decimal import Decimal
from typing import NoReturn

from lifestep import __version__
from lifestep._base.arguments import MAX_CELLS, MAX_GENERATIONS
from lifestep._cli.console import print_text

SETTLE_LIMIT = 10_000
_FILE = "a pattern or an array, - for standard input, an apgcode, or a name like glider"
_ENTRY = "a Python file, and its solution if not step, game_of_life or Solution.gameOfLife"

AddOption = Callable[..., object]  # the `add_argument` of a parser, or of a group in its help


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")

    def _print_message(self, message: str, file: object = None) -> None:
        print_text(message)  # The help and the version come here. argparse would hide a failure.


def parser() -> ArgumentParser:
    top = _Parser(prog="lifestep", description="Run Conway's Game of Life and its relatives.")
    top.add_argument("--version", action="version", version=f"lifestep {__version__}")
    commands = top.add_subparsers(dest="command", required=True)

    def command(
        name: str, purpose: str, add_input: Callable[[AddOption], None] | None = None
    ) -> AddOption:
        description = f"{purpose.capitalize()}."
        added = commands.add_parser(name, help=purpose, description=description, allow_abbrev=False)
        if add_input:
            input_group = added.add_argument_group("the input")
            add_input(input_group.add_argument)
            _add_settings(input_group.add_argument)
        return added.add_argument

    add = command("run", "advance a pattern and print or save the result", _add_one_world)
    add(
        "-n", "--generations", type=_count, metavar="N",
        help=f"further generations to run (default: 1; with --settle, a limit of {SETTLE_LIMIT})",
    )  # fmt: skip
    add(
        "-o", "--output", default="-", metavar="OUT",
        help="save as .rle, .mc, .cells, .npz, .npy, .json, .jsonl, .png, .gif or .mp4"
        " (default: print)",
    )  # fmt: skip
    add("--format", choices=["rle", "cells", "mc", "json"], help="print the result like this")
    add("-q", "--quiet", action="store_true", help="print no summary or progress bar")
    add("--cells-only", action="store_true", help="save no rule, edges, position or comments")
    add("--settle", action="store_true", help="stop where the world begins to repeat")
    add("--populations", metavar="CSV", help="save the population of every generation")
    add("--every", type=_positive, metavar="N", help="generations a frame (default: 1)")
    add("--fps", type=float, help="frames a second (default: 10)")
    add("--scale", type=_positive, metavar="N", help="pixels along a cell (default: to suit)")

    add = command("watch", "play a pattern, or with none a soup, in the terminal", _add_one_world)
    add("-n", "--generations", type=_count, metavar="N", help="when to stop (default: never)")
    add("--every", type=_positive, default=1, metavar="N", help="generations a frame (default: 1)")
    add("--fps", type=float, default=10, help="frames a second (default: 10)")

    add = command("info", "say what a pattern is, or with none what is installed", _add_one_world)
    add("--json", action="store_true", help="print one JSON object instead of a report")

    add = command("census", "count the objects that patterns leave", _add_many_patterns)
    add(
        "-n", "--generations", type=_count, default=100_000, metavar="N",
        help="the limit for each pattern (default: 100000)",
    )  # fmt: skip
    add("--csv", action="store_true", help="print CSV instead of a table")

    add = command("check", "test your own solution against lifestep")
    add("entry", metavar="FILE[:NAME]", help=_ENTRY)
    add("--memory", choices=["constant", "row"], help="the most extra memory that it may take")

    add = command("race", "time your own solutions beside lifestep")
    add("entries", nargs="+", metavar="FILE[:NAME]", help=_ENTRY)
    add("--sides", type=_sides, metavar="N,N", help="the sides of the square boards, like 25,256")
    add(
        "-n", "--generations", type=_positive, default=1, metavar="N",
        help="generations to run on each board (default: 1)",
    )  # fmt: skip
    add("--json", action="store_true", help="print JSON instead of a table")
    add("-o", "--output", metavar="PLOT.png", help="also save a plot of the times")
    return top


def _add_one_world(add: AddOption) -> None:
    add("file", nargs="?", metavar="FILE", help=_FILE)
    add("--soup", type=_count, metavar="SEED", help="start from random cells instead of a file")
    add("--size", type=_size, metavar="ROWSxCOLUMNS", help="the soup, or a board to centre FILE on")
    add("--edges", type=_edges, help="dead, wrap, open, or a pair for rows,columns")


def _add_many_patterns(add: AddOption) -> None:
    add("files", nargs="*", metavar="FILE", help=f"{_FILE}; a file may hold many patterns")
    add("--soups", type=_count, metavar="N", help="this many random soups instead of files")
    add("--seed", type=_count, help="of the first soup; the others follow it (default: 0)")
    add("--size", type=_size, metavar="ROWSxCOLUMNS", help="of each soup (default: 16x16)")
    add("--edges", choices=["open"], help="take a bounded board's cells as a pattern")


def _add_settings(add: AddOption) -> None:
    add("--density", type=float, help="the share of a soup that is alive (default: 0.5)")
    add("--rule", help="like B36/S23 or HighLife (default: the file's, or Life)")
    add("--workers", type=int, default=1, metavar="N", help="threads; -1 is all (default: 1)")
    add("--engine", metavar="NAME", help="one of those that 'lifestep info' lists")
    add("--max-cells", type=_positive, default=MAX_CELLS, metavar="N", help="the storage limit")


def _count(text: str) -> int:
    """A whole number, spelled like 1000, 1_000, 1e3, 10^3 or 10**3."""
    # The digits are limited, so that no spelling takes long to work out.
    decimal = re.fullmatch(r"[0-9][0-9_]{0,24}(?<!_)(\.[0-9]{1,20})?([eE]\+?[0-9]{1,2})?", text)
    power = re.fullmatch(r"([0-9]{1,2})(?:\^|\*\*)([0-9]{1,2})", text)
    if decimal or power:
        count = int(power[1]) ** int(power[2]) if power else Decimal(text)
        if count <= MAX_GENERATIONS and count == int(count):
            return int(count)
    raise ArgumentTypeError(f"{text!r} is not a whole number from 0 to 2**63 - 1")


def _positive(text: str) -> int:
    count = _count(text)
    if count == 0:
        raise ArgumentTypeError("it must be 1 or more")
    return count


def _sides(text: str) -> list[int]:
    return [_positive(side) for side in text.split(",")]


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]+)(?:[xX]([0-9]+))?", text)
    if not match:
        raise ArgumentTypeError(f"{text!r} is not ROWSxCOLUMNS, like 40x80, or one number")
    return _positive(match[1]), _positive(match[2] or match[1])


def _edges(text: str) -> tuple[str, str]:
    match = re.fullmatch(r"(dead|wrap|open)(?:,(dead|wrap|open))?", text)
    if not match:
        raise ArgumentTypeError(f"{text!r} is not dead, wrap, open, or a pair like wrap,open")
    return match[1], match[2] or match[1]
