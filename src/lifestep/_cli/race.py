"""``lifestep race``: timing solutions beside lifestep."""

import io
import json
from argparse import Namespace
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

from lifestep import testing
from lifestep._cli.console import print_line, progress_bar
from lifestep._files.replacing import check_replaceable, replacing
from lifestep.testing.entries import File
from lifestep.testing.racing import INTERRUPTED, SIDES
from lifestep.testing.report import plot, table


def race(options: Namespace) -> int:
    entries, sides = _by_name(options.entries), set(options.sides or SIDES)
    format = _plot_format(Path(options.output)) if options.output else None
    with progress_bar(len(entries) * len(sides), "race", "size") as report:
        records = testing.race(
            entries, sides=sides, generations=options.generations, progress=report
        )
    for line in (json.dumps(records, indent=1) if options.json else table(records)).split("\n"):
        print_line(line)
    if format:
        with replacing(options.output) as stream:
            plot(records).savefig(stream, format=format)
    if records[-1]["problem"] == INTERRUPTED:
        raise KeyboardInterrupt
    return 0


def _by_name(texts: list[str]) -> dict[str, str]:
    """An entry is named by its stem. Those that share one are named as they were given."""
    stems = {text: File.parse(text).path.stem for text in texts}
    uses = Counter(stems.values())
    return {stem if uses[stem] == 1 else text: text for text, stem in stems.items()}


def _plot_format(path: Path) -> str:
    """The format that a name asks for. A plot that could not be saved fails before the race."""
    if not find_spec("matplotlib"):
        raise ImportError(
            'a plot needs Matplotlib; run pip install ".[plot]" in the lifestep checkout'
        )
    format = path.suffix[1:] or path.name
    plot([]).savefig(io.BytesIO(), format=format)
    check_replaceable(path)
    return format
