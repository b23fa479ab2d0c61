"""The frames of a run, as a looping GIF or as H.264 in an MP4. No frame is kept once written."""

import os
import shutil
from collections.abc import Iterable, Iterator
from fractions import Fraction
from numbers import Real
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from lifestep._base.arguments import whole_number
from lifestep._base.boxes import Box, enclosing
from lifestep._base.progress import Report, silent
from lifestep._kernel.workers import workers_for
from lifestep._pictures.framing import MOST_BOARDS, choose_framing, with_margin
from lifestep._pictures.stills import draw, require_pillow
from lifestep._storage.universe import Universe

if TYPE_CHECKING:
    from PIL.Image import Image

# The most frames a second in each format. Viewers slow a faster GIF down to ten.
MOST_FPS = {"gif": 50, "mp4": 240}

_LONGEST_MP4_SIDE = 16_384  # This is the encoder's limit.
# The quantiser is fixed, since the default blurs fast films until single cells are lost.
# With zero latency the encoder holds no frames back, so Ctrl-C waits for one frame at most.
_H264_OPTIONS = {"qp": "28", "preset": "veryfast", "tune": "zerolatency"}


class Film:
    """A copy of some cells, and how to show their run. It can be played once.

    The arguments are those of `lifestep.animate`. They are checked here, before a file is opened.
    """

    def __init__(
        self,
        universe: Universe,
        format: str,
        every: int = 1,
        fps: float = 10,
        scale: int | None = None,
        window: Any = None,
    ) -> None:
        self._every = whole_number(every, "every", least=1)
        _check_fps(fps, format)
        self._format, self._fps = format, float(fps)
        self._scale, self._window = scale, window
        self._framing = choose_framing(universe, scale, window)
        if format == "mp4":
            _check_mp4(self._framing.size)
        require_pillow()
        if universe.board_count > MOST_BOARDS:
            self._universe = universe.take(np.arange(MOST_BOARDS, dtype=np.intp))
        else:
            self._universe = universe.copy()

    def write(self, stream: BinaryIO, generations: int, report: Report = silent) -> None:
        images = self.images(generations, report)
        if self._format == "gif":
            stream.writelines(encode_gif(images, self._fps))
        else:
            _write_mp4(stream, images, self._fps)

    def images(self, generations: int, report: Report = silent) -> Iterator["Image"]:
        framing = self._framing
        if self._window is None and any(self._universe.settings.open):
            reach = self._reach(generations, report)
            framing = choose_framing(self._universe, self._scale, None, reach)
        for universe in self._run(self._universe, generations, report):
            yield draw(universe, framing)

    def _reach(self, generations: int, report: Report) -> Box:
        """Run a copy ahead, to find one box that holds every frame with a dead cell to spare."""
        box = self._universe.box()
        for universe in self._run(self._universe.copy(), generations, report):
            box = enclosing(box, universe.box())
        return with_margin(self._universe, box, 1)

    def _run(self, universe: Universe, generations: int, report: Report) -> Iterator[Universe]:
        """Yield the universe now, and again each time that it has been advanced to a frame."""
        yield universe
        for generation in range(self._every, generations + 1, self._every):
            with workers_for(universe.settings) as workers:
                universe.step(self._every, workers, silent)
            report(generation)
            yield universe


def _check_fps(fps: object, format: str) -> None:
    if not isinstance(fps, Real):
        raise TypeError(f"fps is {fps!r}; it must be a number")
    if not 0.01 <= float(fps) <= MOST_FPS[format]:
        raise ValueError(
            f"fps is {fps}; a .{format} shows 0.01 to {MOST_FPS[format]} frames a second"
        )


def encode_gif(images: Iterable["Image"], fps: float) -> Iterator[bytes]:
    """The file, a part at a time. Pillow's `save` would hold every frame in memory."""
    from PIL import GifImagePlugin

    milliseconds = 10 * round(100 / fps)  # A GIF counts in hundredths of a second.
    for index, image in enumerate(images):
        if index == 0:
            header, _ = GifImagePlugin.getheader(image, info={"loop": 0})
            yield from header
        yield from GifImagePlugin.getdata(image, duration=milliseconds)
    yield b";"  # This ends the file.


def _check_mp4(size: tuple[int, int]) -> None:
    if max(size) > _LONGEST_MP4_SIDE:
        raise ValueError(
            f"an MP4 may have {_LONGEST_MP4_SIDE:,} pixels a side; use a smaller scale, or none"
        )
    try:
        import av  # noqa: F401
        import PIL.Image  # noqa: F401
    except ImportError:
        raise ImportError(
            'an MP4 needs PyAV and Pillow; run pip install ".[video]" in the lifestep checkout'
        ) from None


def _write_mp4(stream: BinaryIO, images: Iterable["Image"], fps: float) -> None:
    # A plain MP4 has its index at the end, which a player cannot skip to in a pipe.
    # A pipe therefore gets a fragmented MP4, in which each piece has its own index.
    options = {} if stream.seekable() else {"movflags": "frag_keyframe+empty_moov"}
    # PyAV gets a file of its own. Given a stream, it ignores a Ctrl-C that comes during a write.
    with TemporaryDirectory(prefix="lifestep-") as folder:
        path = os.path.join(folder, "film.mp4")
        _encode_mp4(path, images, fps, options)
        with open(path, "rb") as encoded:
            shutil.copyfileobj(encoded, stream)


def _encode_mp4(path: str, images: Iterable["Image"], fps: float, options: dict[str, str]) -> None:
    import av

    with av.open(path, "w", container_options=options) as container:
        video = container.add_stream("h264", Fraction(fps).limit_denominator(1001), _H264_OPTIONS)
        codec = video.codec_context
        codec.pix_fmt = "yuv420p"  # This is the only one that every player knows.
        for index, image in enumerate(images):
            if index == 0:
                _check_mp4(image.size)  # An open world's frame is known only now.
                # Pixels share their colour in pairs, so an odd side gains a blank line.
                codec.width = image.width + image.width % 2
                codec.height = image.height + image.height % 2
            pixels = np.asarray(image.crop((0, 0, codec.width, codec.height)).convert("RGB"))
            container.mux(codec.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(codec.encode())
