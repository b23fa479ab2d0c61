"""Images as H.264 in an MP4, through PyAV."""

from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

if TYPE_CHECKING:
    from av import VideoFrame
    from PIL.Image import Image

FASTEST = 240

_LONGEST_SIDE = 16_384  # the encoder's limit
_QUALITY = {"crf": "20", "preset": "veryfast"}


def check(size: tuple[int, int]) -> None:
    if max(size) > _LONGEST_SIDE:
        raise ValueError(f"an MP4 may have {_LONGEST_SIDE:,} pixels a side; use a smaller scale")
    try:
        import av  # noqa: F401
        import PIL.Image  # noqa: F401
    except ImportError:
        raise ImportError(
            'an MP4 needs PyAV and Pillow; run pip install ".[video]" in the lifestep checkout'
        ) from None


def write(stream: BinaryIO, images: Iterable["Image"], fps: float) -> None:
    import av

    # The index is written last, and its place is noted at the start, which a pipe cannot do.
    options = {} if stream.seekable() else {"movflags": "frag_keyframe+empty_moov"}
    with av.open(stream, "w", "mp4", container_options=options) as container:
        video = container.add_stream("h264", Fraction(fps).limit_denominator(1001), _QUALITY)
        video.pix_fmt = "yuv420p"  # the only one that every player knows
        for index, frame in enumerate(map(_as_frame, images)):
            if not index:
                check((frame.width, frame.height))  # an open world may have grown
                video.width, video.height = frame.width, frame.height
            container.mux(video.encode(frame))
        container.mux(video.encode())


def _as_frame(image: "Image") -> "VideoFrame":
    """Pixels share their colour in pairs, so an odd side gains a blank line."""
    from av import VideoFrame

    even = image.crop((0, 0, image.width + image.width % 2, image.height + image.height % 2))
    return VideoFrame.from_ndarray(np.asarray(even.convert("RGB")), "rgb24")
