"""A picture of a world."""

from typing import BinaryIO

from lifestep._pictures.render import draw, require_pillow
from lifestep._world import World


def objection(world: World) -> None:
    """Any single board can be drawn, given Pillow."""
    require_pillow()


def write(stream: BinaryIO, world: World) -> None:
    draw(world._universe, world._universe.box()).save(stream, "PNG")
