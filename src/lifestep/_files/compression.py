"""Getting at the bytes of a file that may be compressed."""

import io
from typing import BinaryIO, cast

GZIP_MAGIC = b"\x1f\x8b"

# Enough for any board of 16384 x 16384 in any format; JSON takes the most, at two bytes a cell.
_ALLOWANCE, _RATIO = 560_000_000, 100
_LINE_WEIGHT = 50  # starting a line takes as long as reading this many bytes


def first_bytes(stream: BinaryIO) -> bytes:
    start = stream.read(8)
    stream.seek(0)
    return start


def check_expansion(size: int, compressed_size: int) -> None:
    if size > _ALLOWANCE + _RATIO * compressed_size:
        raise ValueError(
            "the compressed data expands so much that it is over the limit; "
            "if you trust the file, decompress it first"
        )


def uncompressed(stream: BinaryIO) -> BinaryIO:
    """The content of a file that may be gzipped, as a stream that can be read more than once."""
    if not stream.seekable():
        stream = io.BytesIO(stream.read())
    if not first_bytes(stream).startswith(GZIP_MAGIC):
        return stream
    import gzip
    import zlib

    content = gzip.GzipFile(fileobj=stream, mode="rb")
    # A dry run finds damage that a parser would stop short of, and bombs before they cost much.
    try:
        weight = 0
        while part := content.read(1 << 18):
            lines = max(part.count(end) if end in part else 0 for end in (b"\n", b"\r"))
            weight += len(part) + _LINE_WEIGHT * lines
            check_expansion(weight, stream.tell())
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"the gzip data is damaged or cut short ({error})") from None
    content.seek(0)
    return cast(BinaryIO, content)
