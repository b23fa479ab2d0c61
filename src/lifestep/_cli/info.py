"""``lifestep info``: what a file holds and what its pattern is, or what is installed."""

import platform
from argparse import Namespace
from collections.abc import Iterator
from importlib.util import find_spec
from time import monotonic

import numpy as np

from lifestep import __version__
from lifestep._analysis import DEFAULT_LIMIT, Identity, common_names, identify
from lifestep._base.arguments import thread_count
from lifestep._base.errors import LimitError
from lifestep._cli.console import print_line
from lifestep._cli.worlds import (
    dimensions,
    edge_names,
    is_one_board,
    population,
    rule_name,
    starting_worlds,
)
from lifestep._files import names
from lifestep._files.reading import Contents
from lifestep._kernel import engines
from lifestep._rules.rule import Rule
from lifestep._world import World

_MOST_COMMENTS, _LONGEST_COMMENT = 20, 200
_SECONDS = 2  # This long is spent on finding what a pattern is.

Facts = Iterator[tuple[str, object]]


def info(options: Namespace) -> int:
    has_input = options.file is not None or options.soup is not None
    facts = _about_file(starting_worlds(options)) if has_input else _about_installation()
    for name, value in facts:
        print_line(f"{name + ':':<12}{value}")
    return 0


def _about_file(contents: Contents) -> Facts:
    worlds = contents.worlds
    first = worlds[0]
    yield "format", contents.format
    yield "size", dimensions(worlds)
    if is_one_board(worlds) and "open" in edge_names(first):
        yield "origin", "row {}, column {}".format(*first.origin)
    yield "population", population(worlds)
    yield "generation", first.generation
    yield "rule", rule_name(first)
    yield "edges", edge_names(first)
    if is_one_board(worlds):
        yield from _about_fate(first)
    for comment in first.comments[:_MOST_COMMENTS]:
        yield "comment", comment[:_LONGEST_COMMENT]


def _about_fate(world: World) -> Facts:
    try:
        identity = _identify_in_time(world)
    except (TimeoutError, LimitError):
        yield "kind", f"unknown, within {_SECONDS} seconds and the limit on storage"
        return
    yield "kind", identity.kind
    if identity.start > world.generation:
        yield "from", f"generation {identity.start}"
    if identity.period > 1:
        yield "period", identity.period
    if any(identity.displacement):
        yield "moves", "{} rows, {} columns a period".format(*identity.displacement)
    if identity.code:
        yield "apgcode", identity.code
        if world.rule == Rule("Life") and (name := common_names().get(identity.code)):
            yield "name", name


def _identify_in_time(world: World) -> Identity:
    deadline = monotonic() + _SECONDS

    def check_time(done: int) -> None:
        if monotonic() > deadline:
            raise TimeoutError

    if world.edges == "open":
        return identify(world, progress=check_time)
    # A bounded board is not a pattern on the plane. What it has is a cycle, within its own edges.
    start, period = world.copy().settle(DEFAULT_LIMIT, progress=check_time)
    return Identity("cycle" if period else "unknown", start, period, (0, 0), None)


def _about_installation() -> Facts:
    default, *others = engines()
    yield "lifestep", __version__
    yield "python", f"{platform.python_version()} on {platform.system()} {platform.machine()}"
    yield "numpy", np.__version__
    yield "engines", ", ".join([f"{default} (default)", *others])
    yield "cores", thread_count(-1)
    yield "pictures", "yes" if find_spec("PIL") else 'no; pip install ".[images]" in the checkout'
    yield "names", ", ".join(names.KNOWN)
