"""`identify`."""

from typing import NamedTuple, cast

from lifestep._analysis.apgcodes import apgcode
from lifestep._analysis.catalogue import Catalogue
from lifestep._analysis.fate import Study, repeating
from lifestep._analysis.inputs import plane_settings, stored
from lifestep._analysis.orbits import MOST_CELLS, Orbit, find_orbit
from lifestep._base.arguments import check_generations
from lifestep._base.boxes import area, live_part
from lifestep._base.progress import Report, silent
from lifestep._files import loads
from lifestep._files.names import OBJECTS
from lifestep._kernel.settings import Settings
from lifestep._rules.rule import Rule
from lifestep._storage.universe import LONE_BOARD, Universe
from lifestep._world import World
from lifestep._world.state import convert

DEFAULT_LIMIT = 100_000
_SMALL_CELLS, _SHORT_PERIOD = 1 << 14, 64


class Identity(NamedTuple):
    """What a pattern is, or becomes.

    Attributes
    ----------
    kind
        ``"empty"``, ``"still life"``, ``"oscillator"`` or ``"spaceship"`` if it repeats as a whole;
        ``"ash"`` if it is periodic objects that move apart for ever; ``"linear growth"`` if its
        population gains the same in every period; or else ``"unknown"``.
    start
        The first generation from which that holds, or -1.
    period
        The least in which all of it repeats, or 0.
    displacement
        The rows and columns that a spaceship moves in a period.
    code
        The apgcode of a pattern that repeats as a whole, unless it is vast; otherwise None.
    """

    kind: str
    start: int
    period: int
    displacement: tuple[int, int]
    code: str | None


Identity.__module__ = "lifestep"


def identify(
    pattern: object, *, rule: str | Rule | None = None, max_generations: int = DEFAULT_LIMIT
) -> Identity:
    """Find what a world's or a board's cells become on the open plane, leaving them unchanged.

    Parameters
    ----------
    rule
        By default a world's own, or Life.
    max_generations
        The latest start to look for, from now. A pattern that gains a quarter of a million cells
        and quadruples is given up sooner.

    Examples
    --------
    >>> identify([[0, 1, 0], [0, 0, 1], [1, 1, 1]])
    Identity(kind='spaceship', start=0, period=4, displacement=(1, 1), code='xq4_153')
    >>> identify([[0, 1, 1], [1, 1, 0], [0, 1, 0]])[:2]
    ('ash', 1103)
    """
    return identify_reporting(pattern, rule, max_generations, silent)


def identify_reporting(
    pattern: object, rule: str | Rule | None, max_generations: int, report: Report
) -> Identity:
    """`report` is called now and then, and may raise."""
    limit = check_generations(max_generations, "max_generations")
    settings = plane_settings(pattern if isinstance(pattern, World) else None, rule)
    universe = stored(pattern, settings)
    if universe.batch_shape:
        raise ValueError("identify takes one pattern; give it each board of the batch in turn")
    if orbit := _orbit(universe, settings, _SHORT_PERIOD, _SMALL_CELLS):
        fate = repeating(0, orbit.period, orbit.displacement)
    else:
        study = Study(convert(universe, settings), Catalogue(settings), report)
        fate = study.fate(limit)
        if fate.kind in ("still life", "oscillator", "spaceship"):
            orbit = _orbit(study.present, settings, fate.period, MOST_CELLS // fate.period)
    code = "xs0_0" if fate.kind == "empty" else None
    if orbit:
        code = apgcode(orbit, cast(Rule, settings.rule))
    start = fate.start if fate.start < 0 else universe.generation + fate.start
    return Identity(fate.kind, start, fate.period, fate.displacement, code)


def _orbit(universe: Universe, settings: Settings, longest: int, most_cells: int) -> Orbit | None:
    if not 0 < area(box := universe.box()) <= most_cells:
        return None
    (cells,) = universe.read(LONE_BOARD, box)
    rows, columns = live_part((range(len(cells)), range(cells.shape[1])), cells)
    live = cells[rows.start : rows.stop, columns.start : columns.stop]
    return find_orbit(live, settings, longest) if rows else None


def common_names() -> dict[str | None, str]:
    """Of objects under Life, by apgcode."""
    return {identify(loads(name)).code: name for name in OBJECTS}
