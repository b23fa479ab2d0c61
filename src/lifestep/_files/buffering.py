"""Writing to a caller's stream, which may take only part of what it is given."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

_MOST_BYTES = 1 << 16  # Each write is a copy, and the stream may take very little of it.


@contextmanager
def buffering(stream: Any) -> Iterator[BinaryIO]:
    """A buffer that gives the stream every byte, or raises. The stream stays open."""
    with _Borrowed(stream) as raw:  # Closing this drops what an error has left in the buffer.
        buffer = io.BufferedWriter(raw)
        yield buffer
        buffer.flush()


class _Borrowed(io.RawIOBase):
    """A caller's stream as a raw one, which can be closed without closing the caller's."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        # From a stream that counts bytes, None means that it took none. A simpler stream always
        # returns None, and takes every byte.
        self._returns_count = isinstance(stream, io.RawIOBase) or stream.write(b"") is not None

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int | None:
        part = bytes(data[:_MOST_BYTES])
        taken = self._stream.write(part)
        # Given 0, the buffer would try again for ever. Given None, it raises BlockingIOError.
        return (taken or None) if self._returns_count else len(part)


def write_text(stream: Any, text: str) -> None:
    if isinstance(stream, io.TextIOWrapper) and isinstance(stream.buffer, io.RawIOBase):
        # This wrapper, which `python -u` makes of standard output, ignores a short write.
        stream.flush()
        with buffering(stream.buffer) as buffer:
            lines = text.replace("\n", os.linesep)
            buffer.write(lines.encode(stream.encoding, stream.errors or "strict"))
    elif (taken := stream.write(text)) is not None and taken < len(text):
        raise OSError(f"the stream took only {taken:,} of {len(text):,} characters")
