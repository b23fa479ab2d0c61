"""Images as a looping GIF."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, BinaryIO

from lifestep._pictures.render import require_pillow

if TYPE_CHECKING:
    from PIL.Image import Image

FASTEST = 50  # viewers slow anything faster down to ten frames a second


def check(size: tuple[int, int]) -> None:
    require_pillow()


def write(stream: BinaryIO, images: Iterable["Image"], fps: float) -> None:
    stream.writelines(encode(images, fps))


def encode(images: Iterable["Image"], fps: float) -> Iterator[bytes]:
    """Pillow's `save` would hold every frame in memory."""
    from PIL import GifImagePlugin

    for index, image in enumerate(images):
        if not index:
            yield from GifImagePlugin.getheader(image, info={"loop": 0})[0]
        yield from GifImagePlugin.getdata(image, duration=10 * round(100 / fps))
    yield b";"  # the trailer
