"""Every entry on the same boards, by `lifestep.testing.race`."""

import json
from pathlib import Path

from benchmarks import manual
from lifestep.testing import race
from lifestep.testing.racing import INTERRUPTED
from lifestep.testing.report import plot

ENTRIES = {path.stem: path for path in sorted(Path(__file__).parent.glob("entries/*.py"))}
SIDES = {1: (25, 256, 4096), 200: (25, 256)}  # for each number of generations


def refresh() -> None:
    races = {}
    for generations, sides in SIDES.items():
        records = race(ENTRIES, sides=sides, generations=generations, progress=True)
        if any(record["problem"] == INTERRUPTED for record in records):
            raise KeyboardInterrupt
        races[generations] = records
    for generations, records in races.items():
        plot(records).savefig(manual.FOLDER / f"race-{generations}.png", dpi=90)
    study = {"measured": manual.machine(), "races": races}
    manual.STUDY.write_text(json.dumps(study, indent=1) + "\n", "utf-8")
    manual.write_pages()
