"""``lifestep info``."""

import platform
from argparse import Namespace
from collections.abc import Iterator
from importlib.util import find_spec

import numpy as np

from lifestep import __version__
from lifestep._base.arguments import thread_count
from lifestep._cli.messages import dimensions, edge_names, output, population, printable
from lifestep._cli.start import starting_worlds
from lifestep._engines import engines
from lifestep._files.reading import Contents

_MOST_COMMENTS, _LONGEST_COMMENT = 20, 200

Facts = Iterator[tuple[str, object]]


def info(options: Namespace) -> int:
    has_input = options.file is not None or options.soup is not None
    facts = _about_file(starting_worlds(options)) if has_input else _about_installation()
    for name, value in facts:
        print(printable(f"{name + ':':<12}{value}", output()), file=output())
    return 0


def _about_file(contents: Contents) -> Facts:
    first = contents.worlds[0]
    yield "format", contents.format
    yield "size", dimensions(contents.worlds)
    if any(first._universe.settings.open) and len(contents.worlds) == 1:
        yield "origin", "row {}, column {}".format(*first.origin)
    yield "population", population(contents.worlds)
    yield "generation", first.generation
    yield "rule", first._universe.settings.rule
    yield "edges", edge_names(first)
    for comment in first.comments[:_MOST_COMMENTS]:
        yield "comment", comment[:_LONGEST_COMMENT]


def _about_installation() -> Facts:
    default, *others = engines()
    yield "lifestep", __version__
    yield "python", f"{platform.python_version()} on {platform.system()} {platform.machine()}"
    yield "numpy", np.__version__
    yield "engines", ", ".join([f"{default} (default)", *others])
    yield "cores", thread_count(-1)
    yield "pictures", "yes" if find_spec("PIL") else 'no; pip install ".[images]" in the checkout'
