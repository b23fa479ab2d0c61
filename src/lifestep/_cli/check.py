"""``lifestep check``: whether a solution is right, and how its extra memory grows."""

from argparse import Namespace

from lifestep._cli.console import print_line
from lifestep.testing.checking import LONGEST_SIDE
from lifestep.testing.entries import File
from lifestep.testing.verdict import judge


def check(options: Namespace) -> int:
    try:
        growth = judge(File.parse(options.entry), measure=True)
    except AssertionError as error:
        for line in f"Wrong: {error}".split("\n"):
            print_line(line)
        return 1
    assert growth
    print_line(f"Right on every board tried, up to the limit of {LONGEST_SIDE} x {LONGEST_SIDE}.")
    print_line(f"Its extra memory {growth.text}.")
    if growth.meets(options.memory):
        return 0
    print_line(f"That does not meet --memory {options.memory}.")
    return 1
