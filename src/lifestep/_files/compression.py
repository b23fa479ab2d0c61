"""Gzip, which any format may be wrapped in."""

import gzip
import io
import zlib
from typing import BinaryIO, cast

GZIP_MAGIC = b"\x1f\x8b"

_LEVEL = 4  # This is far quicker than the default, and its files are only a little larger.

# A small file must not expand without end. The allowance is enough for any board of 16384 x 16384
# in any format; JSON takes the most, at two bytes a cell.
_ALLOWANCE = 560_000_000
_MOST_EXPANSION = 100
_LINE_WEIGHT = 50  # Starting a line takes as long as reading this many bytes.


def first_bytes(stream: BinaryIO) -> bytes:
    start = stream.read(8)
    stream.seek(0)
    return start


def check_expansion(size: int, compressed_size: int) -> None:
    if size > _ALLOWANCE + _MOST_EXPANSION * compressed_size:
        raise ValueError(
            "the compressed data expands so much that it is over the limit; "
            "if you trust the file, decompress it first"
        )


def compressing(file: BinaryIO) -> BinaryIO:
    """A stream into a file, which stays open. It stores no name or date, which would vary."""
    return cast(BinaryIO, gzip.GzipFile("", "wb", _LEVEL, file, mtime=0))


def uncompressed(stream: BinaryIO) -> BinaryIO:
    """The content of a file that may be gzipped, as a stream that can be read more than once."""
    if not stream.seekable():
        stream = io.BytesIO(stream.read())
    if not first_bytes(stream).startswith(GZIP_MAGIC):
        return stream
    content = gzip.GzipFile(fileobj=stream, mode="rb")
    # A dry run finds damage that a parser would stop short of, and bombs before they cost much.
    try:
        weight = 0
        while part := content.read(1 << 18):
            # Looking for a byte is far quicker than counting it.
            lines = max(part.count(end) if end in part else 0 for end in (b"\n", b"\r"))
            weight += len(part) + _LINE_WEIGHT * lines
            check_expansion(weight, stream.tell())
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"the gzip data is damaged or cut short ({error})") from None
    content.seek(0)
    return cast(BinaryIO, content)
