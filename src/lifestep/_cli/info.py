"""``lifestep info``: what a file holds and what its pattern is, or what is installed."""

import json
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
    Facts,
    describe,
    dimensions,
    edge_names,
    is_one_board,
    starting_worlds,
)
from lifestep._files import names
from lifestep._files.reading import Contents
from lifestep._kernel import engines
from lifestep._rules.board_rules import spelled
from lifestep._rules.rule import Rule
from lifestep._world import World

_MOST_COMMENTS, _LONGEST_COMMENT = 20, 200
_SECONDS = 2  # This long is spent on finding what a pattern is.

Lines = Iterator[tuple[str, object]]  # Each line of a report is a label and a value.


def info(options: Namespace) -> int:
    if options.file is None and options.soup is None:
        facts, report = _about_installation(), _installation_report
    else:
        facts, report = _about_file(starting_worlds(options)), _file_report
    if options.json:
        # Only the rule is not a JSON value already. A batch may have one for each board.
        print_line(json.dumps(facts, default=spelled))
    else:
        for label, value in report(facts):
            print_line(f"{label + ':':<12}{value}")
    return 0


def _about_file(contents: Contents) -> Facts:
    first = contents.worlds[0]
    facts = {"format": contents.format, **describe(contents.worlds)}
    facts |= dict.fromkeys([*Identity._fields, "name"])
    if is_one_board(contents.worlds):
        facts |= _about_fate(first)
    return facts | {"comments": first.comments}


def _about_fate(world: World) -> Facts:
    """What kind of pattern a world is, with only the facts that have been established."""
    try:
        identity = _identify_in_time(world)
    except (TimeoutError, LimitError):
        identity = None
    if identity is None or identity.kind == "unknown":
        return {"kind": "unknown"}
    return identity._asdict() | {
        "start": identity.start if identity.start >= 0 else None,
        "period": identity.period or None,
        "name": common_names().get(identity.code) if world.rule == Rule("Life") else None,
    }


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


def _file_report(facts: Facts) -> Lines:
    """This leaves out what goes without saying, such as the period of a still life."""
    yield "format", facts["format"]
    yield "size", dimensions(facts)
    if facts["origin"] and "open" in facts["edges"]:
        yield "origin", "row {}, column {}".format(*facts["origin"])
    yield "population", facts["population"]
    yield "generation", facts["generation"]
    yield "rule", facts["rule"]
    yield "edges", edge_names(facts["edges"])
    if facts["kind"] == "unknown":
        yield "kind", f"unknown, within {_SECONDS} seconds and the limits on a run"
    elif facts["kind"]:
        yield "kind", facts["kind"]
    if facts["start"] and facts["start"] > facts["generation"]:
        yield "from", f"generation {facts['start']}"
    if facts["period"] not in (None, 1):
        yield "period", facts["period"]
    if facts["kind"] == "spaceship":
        yield "moves", "{} rows, {} columns a period".format(*facts["displacement"])
    if facts["code"]:
        yield "apgcode", facts["code"]
    if facts["name"]:
        yield "name", facts["name"]
    for comment in facts["comments"][:_MOST_COMMENTS]:
        yield "comment", comment[:_LONGEST_COMMENT]


def _about_installation() -> Facts:
    return {
        "lifestep": __version__,
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        "numpy": np.__version__,
        "engines": engines(),
        "cores": thread_count(-1),
        "pictures": bool(find_spec("PIL")),
        "names": names.KNOWN,
    }


def _installation_report(facts: Facts) -> Lines:
    default, *others = facts["engines"]
    yield "lifestep", facts["lifestep"]
    yield "python", f"{facts['python']} on {facts['system']}"
    yield "numpy", facts["numpy"]
    yield "engines", ", ".join([f"{default} (default)", *others])
    yield "cores", facts["cores"]
    yield "pictures", "yes" if facts["pictures"] else 'no; pip install ".[images]" in the checkout'
    yield "names", ", ".join(facts["names"])
