"""A rule as pattern files spell it, with Golly's suffix for a bounded grid: ``B3/S23:T30,20``."""

import re
import reprlib

from lifestep._base.rule import Rule, as_rule
from lifestep._files.placing import Grid, Request
from lifestep._files.source import Text

B0_IN_GOLLY = "has B0, which Golly runs against a flickering background, not literally"

_EDGES = {"p": "dead", "t": "wrap"}
_TOPOLOGIES = {"k": "a Klein bottle", "c": "a cross-surface", "s": "a sphere"}
_TWIST = r"(\*?(?:[+-][0-9]+)?)"
_SUFFIX = rf"([ptkcs])([0-9]{{1,18}}){_TWIST}(?:,([0-9]{{1,18}}){_TWIST})?"


def parse(field: str, text: Text, request: Request) -> tuple[Rule | None, Grid]:
    """The field on the present line. What the request overrides need not be supported."""
    name, colon, suffix = field.strip().partition(":")
    try:
        rule = None if request.rule else as_rule(name)
        if rule and 0 in rule.birth:
            raise ValueError(
                f"rule {rule} {B0_IN_GOLLY}, so the file would mean something else here"
            )
        return rule, _parse_grid(suffix, request) if colon else Grid()
    except ValueError as error:
        raise text.error(str(error)) from None


def _parse_grid(suffix: str, request: Request) -> Grid:
    shown = reprlib.repr(f":{suffix}")
    match = re.fullmatch(_SUFFIX, "".join(suffix.lower().split()))
    if not match:
        raise ValueError(f"grid {shown} is not understood or too large; write it like ':T30,20'")
    letter, width, twist, height, other_twist = match.groups()
    if (letter in _TOPOLOGIES or twist or other_twist) and not request.edges:
        topology = _TOPOLOGIES.get(letter, "a shifted torus")
        raise ValueError(
            f"grid {shown} is {topology}; the only topologies supported are :P (dead edges) "
            "and :T (a torus)"
        )
    shape = int(height or width), int(width)
    rows, columns = (_EDGES.get(letter, "wrap") if length else "open" for length in shape)
    return Grid(shape, (rows, columns))


def spell(rule: Rule, grid: Grid) -> str:
    if not any(grid.shape):
        return str(rule)
    height, width = grid.shape
    return f"{rule}:{'T' if 'wrap' in grid.edges else 'P'}{width},{height}"
