"""What the headers of RLE, macrocell and Life 1.0x share: `#` comments, and the rule field.

The rule field may end in Golly's suffix for a bounded grid, as in ``B3/S23:T30,20``.
"""

import re
import reprlib

from lifestep._files.placing import BoundedGrid, Pattern, centred
from lifestep._files.request import Request
from lifestep._files.text import Text
from lifestep._rules.rule import Rule, as_rule, has_b0
from lifestep._rules.spelling import NO_GRID
from lifestep._storage.universe import Universe

Comments = tuple[str, ...]

LONGEST_COMMENT = 2000  # Golly takes the rest of a very long line for cells.
TAG_WORDS = {"N": "Name: ", "O": "Author: "}  # These tags become words, as in a .cells file.

_B0_IN_GOLLY = "has B0, which Golly runs against a flickering background, not literally"
_GRID_LETTERS = {"dead": "P", "wrap": "T"}
_TOPOLOGIES = {"k": "a Klein bottle", "c": "a cross-surface", "s": "a sphere"}
_TWIST = r"(\*?(?:[+-][0-9]+)?)"
_SUFFIX = rf"([ptkcs])([0-9]{{0,18}}){_TWIST}(?:,([0-9]{{0,18}}){_TWIST})?"
_SPACES_NOT_IN_A_NUMBER = r"(?<![0-9\s])\s++|\s++(?![0-9])"


def parse_comment(line: str) -> str:
    """The text of a line that starts with `#`."""
    tag, text = re.findall(r"(?s)\s*#(?:([CcDNO])(?: |\s*$)| )?(.*)", line)[0]
    return f"{TAG_WORDS.get(tag, '')}{text}".rstrip()


def spell_comment(comment: str) -> str:
    """Under this tag, no reader takes a comment for a rule or a position, whatever it holds."""
    return f"#C {comment}".rstrip() + "\n"


def parse_rule(field: str, text: Text, request: Request) -> Pattern:
    """The rule field of the present line, as a pattern without cells.

    A rule or a grid that is not supported is no error if the request replaces it.
    """
    name, _, suffix = field.strip().partition(":")
    try:
        rule = None if request.rule else as_rule(name)
        if rule and has_b0(rule):
            raise ValueError(
                f"rule {rule} {_B0_IN_GOLLY}, so the file would mean something else here"
            )
        return Pattern([], rule, _parse_grid(suffix, request), is_history="history" in name.lower())
    except ValueError as error:
        raise text.error(str(error)) from None


def _parse_grid(suffix: str, request: Request) -> BoundedGrid:
    if re.fullmatch(NO_GRID, suffix):
        return BoundedGrid()
    shown = reprlib.repr(f":{suffix}")
    match = re.fullmatch(_SUFFIX, re.sub(_SPACES_NOT_IN_A_NUMBER, "", suffix.lower()))
    if not match:
        raise ValueError(f"grid {shown} is not understood or too large; write it like ':T30,20'")
    letter, width, twist, height, other_twist = match.groups("")
    is_twisted = bool((twist + other_twist).strip("+-0"))
    if (letter in _TOPOLOGIES or is_twisted) and not request.edges:
        topology = _TOPOLOGIES.get(letter, "a shifted torus")
        raise ValueError(
            f"grid {shown} is {topology}; the only topologies supported are :P (dead edges) "
            "and :T (a torus)"
        )
    shape = int(height or width or 0), int(width or 0)
    edge = "dead" if letter == "p" else "wrap"  # The request replaces any other topology.
    rows, columns = (edge if length else "open" for length in shape)
    return BoundedGrid(centred(*shape), (rows, columns))


def cannot_spell_shape(universe: Universe) -> str | None:
    """In a pattern file, a length of 0 stands for an open axis."""
    for span, is_open in zip(universe.box(), universe.settings.open, strict=True):
        if not span and not is_open:
            return "a bounded axis of no cells"
    return None


def cannot_spell_rule(universe: Universe) -> str | None:
    """What a lone board would lose by having its rule and edges in a rule field, if anything."""
    rule, edges = universe.settings.rule, universe.settings.edges
    if isinstance(rule, Rule) and has_b0(rule):
        return f"rule {rule}: it {_B0_IN_GOLLY}"
    if set(edges) == {"dead", "wrap"}:
        return "one dead and one wrapped axis"
    return cannot_spell_shape(universe)


def spell_rule(universe: Universe) -> tuple[str, tuple[int, int]]:
    """The field, and where the universe's (0, 0) then lies in the file's coordinates."""
    settings = universe.settings
    if all(settings.open):
        return str(settings.rule), (0, 0)
    axes = zip(universe.box(), settings.open, strict=True)
    height, width = (0 if is_open else len(span) for span, is_open in axes)
    rows, columns = centred(height, width)
    (letter,) = {_GRID_LETTERS[edge] for edge in settings.edges if edge != "open"}
    return f"{settings.rule}:{letter}{width},{height}", (rows.start, columns.start)
