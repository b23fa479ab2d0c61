"""A rule as pattern files spell it, with Golly's suffix for a bounded grid: ``B3/S23:T30,20``."""

import re
import reprlib

from lifestep._files.placing import Grid, centred
from lifestep._files.request import Request
from lifestep._files.text import Text
from lifestep._rules.rule import Rule, as_rule, has_b0
from lifestep._world import World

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
        if rule and has_b0(rule):
            raise ValueError(
                f"rule {rule} {B0_IN_GOLLY}, so the file would mean something else here"
            )
        return rule, _parse_grid(suffix, request) if colon else Grid()
    except ValueError as error:
        raise text.error(str(error)) from None


def _parse_grid(suffix: str, request: Request) -> Grid:
    shown = reprlib.repr(f":{suffix}")
    match = re.fullmatch(_SUFFIX, re.sub(r"(?<![0-9\s])\s++|\s++(?![0-9])", "", suffix.lower()))
    if not match:
        raise ValueError(f"grid {shown} is not understood or too large; write it like ':T30,20'")
    letter, width, twist, height, other_twist = match.groups()
    if (letter in _TOPOLOGIES or (twist + (other_twist or "")).strip("+-0")) and not request.edges:
        topology = _TOPOLOGIES.get(letter, "a shifted torus")
        raise ValueError(
            f"grid {shown} is {topology}; the only topologies supported are :P (dead edges) "
            "and :T (a torus)"
        )
    shape = int(height or width), int(width)
    rows, columns = (_EDGES.get(letter, "wrap") if length else "open" for length in shape)
    return Grid(centred(*shape), (rows, columns))


def objection(world: World) -> str | None:
    """What a rule field cannot say of a world."""
    edges = world._universe.settings.edges
    if has_b0(world.rule):
        return f"rule {world.rule}: it {B0_IN_GOLLY}"
    return "one dead and one wrapped axis" if set(edges) == {"dead", "wrap"} else None


def spell(world: World) -> tuple[str, tuple[int, int]]:
    """The field, and where the world's (0, 0) then lies in the file's coordinates."""
    settings = world._universe.settings
    if all(settings.open):
        return str(world.rule), (0, 0)
    height, width = (
        0 if o else length for o, length in zip(settings.open, world.shape, strict=True)
    )
    rows, columns = centred(height, width)
    letter = "T" if "wrap" in settings.edges else "P"
    return f"{world.rule}:{letter}{width},{height}", (rows.start, columns.start)
