"""A picture of a world."""

from typing import BinaryIO

from lifestep._pictures.render import picture
from lifestep._world import World


def write(stream: BinaryIO, world: World) -> None:
    stream.write(picture(world._universe))
