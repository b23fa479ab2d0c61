"""``lifestep race``: timing solutions beside lifestep."""

import io
import json
from argparse import Namespace
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

from lifestep import testing
from lifestep._cli.console import print_line, progress_bar
from lifestep.testing.entries import File
from lifestep.testing.racing import INTERRUPTED, SIDES
from lifestep.testing.report import plot, table


def race(options: Namespace) -> int:
    entries, sides = _by_name(options.entries), set(options.sides or SIDES)
    if options.output:
        _check_plot(Path(options.output))
    with progress_bar(len(entries) * len(sides), "race", " sizes") as report:
        records = testing.race(
            entries, sides=sides, generations=options.generations, progress=report
        )
    for line in (json.dumps(records, indent=1) if options.json else table(records)).split("\n"):
        print_line(line)
    if options.output:
        plot(records).savefig(options.output)
    if records[-1]["problem"] == INTERRUPTED:
        raise KeyboardInterrupt
    return 0


def _by_name(texts: list[str]) -> dict[str, str]:
    """An entry is named by its stem. Those that share one are named as they were given."""
    stems = {text: File.parse(text).path.stem for text in texts}
    uses = Counter(stems.values())
    return {stem if uses[stem] == 1 else text: text for text, stem in stems.items()}


def _check_plot(path: Path) -> None:
    """Fail now, and not after the race."""
    if not find_spec("matplotlib"):
        raise ImportError(
            'a plot needs Matplotlib; run pip install ".[plot]" in the lifestep checkout'
        )
    plot([]).savefig(io.BytesIO(), format=path.suffix[1:] or path.name)
    if not path.parent.is_dir():
        raise ValueError(f"{path}: there is no folder {path.parent}")
