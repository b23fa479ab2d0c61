"""Where `lifestep run` puts its result. All of it is checked before the run starts."""

import os
import shutil
from argparse import Namespace
from contextlib import AbstractContextManager
from itertools import count
from typing import BinaryIO

from lifestep._cli.console import data_output, explain, standard_output
from lifestep._cli.worlds import is_one_board, only_board
from lifestep._files.animation import film_format
from lifestep._files.formats import FORMATS
from lifestep._files.reading import Contents
from lifestep._files.replacing import check_replaceable, replacing
from lifestep._files.writing import Output, ending, holds
from lifestep._pictures.films import MOST_FPS, Film
from lifestep._world import World, universe_of

_CELLS_ONLY_MISPLACED = "--cells-only is for .cells, .npy and .json"
_ARRAY_FORMATS = "NumPy", "JSON"
_PRINTED_AS_THEMSELVES = {"JSON": "json", "plaintext": "cells", "macrocell": "mc"}


def plan_film(options: Namespace, contents: Contents) -> Film | None:
    """The film of the run, if the output's name asks for one."""
    style = {"every": options.every, "fps": options.fps}
    given = {name: value for name, value in style.items() if value is not None}
    suffix, _ = ending(options.output)
    if suffix not in MOST_FPS:
        if given:
            raise ValueError(f"--{min(given)} is for an animation; add -o NAME.gif or NAME.mp4")
        return None
    if options.cells_only:
        raise ValueError(_CELLS_ONLY_MISPLACED)
    if len(contents.worlds) > 1:
        raise ValueError("an animation takes one board or batch, and the input holds several")
    with universe_of(copy_for_replay(contents.worlds[0])) as universe:
        film = Film(universe, film_format(options.output), scale=options.scale, **given)
    check_replaceable(options.output)
    if _is_input(options, options.output):
        raise ValueError("the animation would overwrite the input; give it another name")
    return film


def copy_for_replay(world: World) -> World:
    """A copy with a higher limit, since short steps can need more storage than long ones."""
    with universe_of(world) as universe:
        settings = universe.settings
    return World(world, max_cells=4 * settings.max_cells) if any(settings.open) else world.copy()


def plan_output(options: Namespace, contents: Contents) -> Output:
    """How the last generation is to be printed or saved."""
    if options.scale and ending(options.output)[0] != "png":
        raise ValueError("--scale is for a picture; add -o NAME.png, NAME.gif or NAME.mp4")
    if options.output == "-":
        return _plan_printing(options, contents)
    plan = _as_asked(Output.for_name(options.output), options, contents)
    plan.check(contents.worlds)
    check_replaceable(options.output)
    loss = _loss_by_overwriting(plan, contents)
    if loss and _is_input(options, options.output):
        raise ValueError(f"overwriting the input would lose {loss}; give -o another name")
    return plan


def _as_asked(plan: Output, options: Namespace, contents: Contents) -> Output:
    """A format that the user has named, with the options that go with it."""
    format = FORMATS[plan.format]
    if options.cells_only and not format.write_cells:
        raise ValueError(_CELLS_ONLY_MISPLACED)
    # An array had no rule or edges of its own, so it loses nothing by staying an array.
    stays_an_array = contents.format in _ARRAY_FORMATS and not format.comments
    return plan._replace(cells_only=options.cells_only or stays_an_array, scale=options.scale)


def _plan_printing(options: Namespace, contents: Contents) -> Output:
    standard_output()  # This raises if it is closed.
    if options.format:
        plan = _as_asked(Output(options.format), options, contents)
    else:
        plan = _printed_form(contents, options.cells_only)
    try:
        plan.check(contents.worlds)
    except ValueError as error:
        if options.format:
            raise ValueError(f"--format {options.format} will not do, since {error}") from None
        instead = ", or add --cells-only" if is_one_board(contents.worlds) else ""
        advice = "" if plan.cells_only else f" with -o{instead}"
        raise ValueError(f"the result cannot be printed, since {error}{advice}") from None
    return plan


def _printed_form(contents: Contents, cells_only: bool) -> Output:
    own_format = _PRINTED_AS_THEMSELVES.get(contents.format, "rle")
    if cells_only or own_format == "json":
        return Output("json" if contents.format in _ARRAY_FORMATS else "cells", cells_only=True)
    for format in own_format, "rle":
        if holds(format, contents.worlds[0]):
            return Output(format)
    # No text holds this rule or these edges. A drawing or an array never had them, so loses none.
    if is_one_board(contents.worlds) and (contents.is_array or own_format == "cells"):
        return Output("cells", cells_only=True)
    return Output("rle")


def _loss_by_overwriting(plan: Output, contents: Contents) -> str:
    format = FORMATS[plan.format]
    if format.is_picture:
        return "its cells"
    keeps_comments = format.comments and not plan.cells_only
    if contents.worlds[0].comments and not keeps_comments:
        return "its comments"
    return "History's marked cells" if contents.is_history else ""


def deliver(path: str, worlds: list[World], plan: Output, remarks: list[str]) -> None:
    """Print or save the worlds. If they have outgrown their format, use another and say so."""
    try:
        plan.check(worlds)
    except ValueError as error:
        if path == "-":
            plan = Output("mc")
            remarks.append(f"{explain(error)}; printed as macrocell instead")
        else:
            plan, path = Output("npz"), _free_name(path, ".npz")
            remarks.append(f"{explain(error)}; saved as {path} instead")
        plan.check(worlds)
    with data_output() if path == "-" else saving(path, remarks) as stream:
        plan.send(stream, worlds)


def saving(path: str, remarks: list[str]) -> AbstractContextManager[BinaryIO]:
    """A stream into a file. If the file cannot be replaced, use another name and say so."""

    def rescue(draft: str, error: OSError) -> None:
        stem = os.path.splitext(path[:-3] if ending(path)[1] else path)[0]
        other = _free_name(stem, path.removeprefix(stem))
        shutil.move(draft, other)
        remarks.append(f"{path} cannot be replaced ({error.strerror}); saved as {other} instead")

    return replacing(path, rescue)


def _free_name(stem: str, suffix: str) -> str:
    names = (f"{stem}{number or ''}{suffix}" for number in count())
    return next(name for name in names if not os.path.lexists(name))


def check_populations(options: Namespace, contents: Contents) -> None:
    only_board(contents.worlds, "--populations")
    if not options.populations.lower().endswith(".csv"):
        raise ValueError(f"--populations {options.populations}: the name must end in .csv")
    if _is_input(options, options.populations):
        raise ValueError("--populations would overwrite the input; give it another name")
    check_replaceable(options.populations)


def _is_input(options: Namespace, path: str) -> bool:
    # The input may also be standard input, a soup or a pattern's name.
    is_file = options.file not in (None, "-") and os.path.isfile(options.file)
    return is_file and os.path.isfile(path) and os.path.samefile(options.file, path)
