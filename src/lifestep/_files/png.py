"""A picture of a world."""

from typing import BinaryIO

from lifestep._pictures.render import as_png
from lifestep._world import World


def write(stream: BinaryIO, world: World) -> None:
    stream.write(as_png(world._universe))
