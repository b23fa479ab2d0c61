"""Where `lifestep run` puts its result. All of it is checked before the run starts."""

import os
from argparse import Namespace
from collections.abc import Callable
from itertools import count

from lifestep._cli.console import data_output, explain, output
from lifestep._cli.worlds import only_board
from lifestep._files.animation import film_format
from lifestep._files.formats import FORMATS
from lifestep._files.reading import Contents
from lifestep._files.replacing import check_replaceable
from lifestep._files.writing import Output, ending, holds
from lifestep._pictures.films import FASTEST, Film
from lifestep._world import World, universe_of

_ARRAYS = "NumPy", "JSON"
_PRINTED = {"JSON": "json", "plaintext": "cells", "macrocell": "mc"}


def plan_film(options: Namespace, contents: Contents) -> Film | None:
    """None unless the output is an animation."""
    given = {name: getattr(options, name) for name in ("every", "fps", "scale")}
    given = {name: value for name, value in given.items() if value is not None}
    if ending(options.output)[0] not in FASTEST:
        if given:
            raise ValueError(f"--{min(given)} is for an animation; add -o NAME.gif or NAME.mp4")
        return None
    if len(contents.worlds) > 1:
        raise ValueError("an animation takes one board or batch, and the input holds several")
    with universe_of(with_room(contents.worlds[0])) as universe:
        film = Film(universe, film_format(options.output), **given)
    check_replaceable(options.output)
    if _is_input(options, options.output):
        raise ValueError("the animation would overwrite the input; give it another name")
    return film


def with_room(world: World) -> World:
    """A copy that can get as far in short steps as the world does in long ones."""
    with universe_of(world) as universe:
        settings = universe.settings
    return World(world, max_cells=4 * settings.max_cells) if any(settings.open) else world.copy()


def plan_saving(options: Namespace, contents: Contents) -> Callable[[], str]:
    """What saves or prints the worlds as they will then be, and says if it had to change course."""
    worlds, printing = contents.worlds, options.output == "-"
    how = (
        Output(_printed_format(options, contents)) if printing else Output.for_name(options.output)
    )
    name, chosen = how.format, FORMATS[how.format]
    if options.cells_only and not chosen.write_cells:
        raise ValueError("--cells-only is for .cells, .npy and .json")
    cells_only = options.cells_only or (contents.format in _ARRAYS and not chosen.comments)
    how = how._replace(cells_only=cells_only)
    how.check(worlds)
    if printing:
        output()
    else:
        check_replaceable(options.output)
    if not printing and _is_input(options, options.output):
        comments = worlds[0].comments and (cells_only or not chosen.comments)
        if loss := "its cells" if name == "png" else "its comments" if comments else contents.loss:
            raise ValueError(f"overwriting the input would lose {loss}; give -o another name")

    def save() -> str:
        try:
            how.check(worlds)
        except ValueError as error:
            return f"; {explain(error)}; {_rescue(worlds, options.output)}"
        _deliver(options.output, worlds, how)
        return ""

    return save


def _deliver(path: str, worlds: list[World], how: Output) -> None:
    if path == "-":
        how.send(data_output(), worlds)
        output().flush()
    else:
        how.save(path, worlds)


def _rescue(worlds: list[World], path: str) -> str:
    """Keep a result that has outgrown its format."""
    if path == "-":
        _deliver(path, worlds, Output("mc"))
        return "printed as macrocell instead"
    names = (f"{path}{number or ''}.npz" for number in count())
    free = next(name for name in names if not os.path.lexists(name))
    _deliver(free, worlds, Output("npz"))
    return f"saved as {free} instead"


def _printed_format(options: Namespace, contents: Contents) -> str:
    name = _PRINTED.get(contents.format, "rle")
    if options.cells_only:
        return "json" if contents.format in _ARRAYS else "cells"
    return "rle" if name == "cells" and not holds(name, contents.worlds[0]) else name


def check_populations(options: Namespace, contents: Contents) -> None:
    only_board(contents.worlds, "--populations")
    if not options.populations.lower().endswith(".csv"):
        raise ValueError(f"--populations {options.populations}: the name must end in .csv")
    if _is_input(options, options.populations):
        raise ValueError("--populations would overwrite the input; give it another name")
    check_replaceable(options.populations)


def _is_input(options: Namespace, path: str) -> bool:
    return (
        options.file not in (None, "-")
        and os.path.isfile(path)
        and os.path.samefile(options.file, path)
    )
