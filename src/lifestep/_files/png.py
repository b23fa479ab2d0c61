"""A picture of a world."""

from typing import BinaryIO

from lifestep._pictures.render import draw
from lifestep._world import World


def write(stream: BinaryIO, world: World) -> None:
    draw(world._universe, world._universe.box()).save(stream, "PNG")
