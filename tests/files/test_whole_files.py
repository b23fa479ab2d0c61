"""A write is whole or is an error, and a file that was cut is refused."""

import gzip
import io
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from lifestep import World, dumps, loads, soup, write

FORMATS = ["rle", "mc", "cells", "json", "npy", "npz", "png", "rle.gz"]
WORLD = World(soup((300, 400), rng=0))
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and limits")


class Sipping(io.RawIOBase):
    """Takes a little at a time, and once it is full gives `when_full`."""

    def __init__(self, room=10**9, when_full=None):
        self.taken, self.room, self.when_full = bytearray(), room, when_full

    def writable(self):
        return True

    def write(self, data):
        part = bytes(data)[: min(97, self.room - len(self.taken))]
        self.taken += part
        return len(part) if part or not data else self.when_full


def whole(format):
    write(stream := io.BytesIO(), WORLD, format=format)
    return stream.getvalue()


@pytest.mark.parametrize("format", FORMATS)
def test_a_stream_that_takes_a_part_gets_it_all_and_stays_open(format):
    raw, inner, parts = Sipping(), Sipping(), []
    for stream in raw, SimpleNamespace(write=inner.write), SimpleNamespace(write=parts.append):
        write(stream, WORLD, format=format)
    assert raw.taken == inner.taken == b"".join(parts) == whole(format)
    assert not raw.closed


@pytest.mark.parametrize("when_full", [None, 0])
@pytest.mark.parametrize("format", FORMATS)
def test_a_stream_that_stops_taking_is_an_error(format, when_full):
    content = whole(format)
    for room in 0, len(content) // 2, len(content) - 1:
        with pytest.raises(BlockingIOError):
            write(stream := Sipping(room, when_full), WORLD, format=format)
        assert (stream.taken, stream.closed) == (content[:room], False)


def test_text_streams():
    text = io.TextIOWrapper(Sipping(), "utf-8")
    text.write("before")
    write(text, WORLD)
    assert text.buffer.taken.decode() == "before" + dumps(WORLD).replace("\n", os.linesep)
    with pytest.raises(BlockingIOError):
        write(io.TextIOWrapper(Sipping(100), "utf-8"), WORLD)
    with pytest.raises(OSError, match="took only 5 of"):
        write(SimpleNamespace(write=lambda text: len(("" + text)[:5])), WORLD)


@posix_only
@pytest.mark.parametrize("buffering", [0, 4096])  # what is left must fit in the emptied pipe
def test_a_full_pipe_that_does_not_block(buffering):
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with open(reader, "rb", 0) as source, open(writer, "wb", buffering) as pipe:
        with pytest.raises(BlockingIOError):
            write(pipe, World.empty((2000, 2000)), format="cells")
        assert source.read(1 << 20).startswith(b"!lifestep")


@posix_only
@pytest.mark.parametrize(
    "arguments",
    [
        "run --soup 1 --size 40",
        "run --soup 1 --size 40 --cells-only",
        "census --soups 50 --csv",
        "census --soups 50",
        "info",
        "run --help",
        *(f"run --soup 1 -n 3 -o a.{ending}" for ending in ["npz", "png", "gif", "mp4"]),
    ],
)
def test_the_command_fails_if_only_the_last_byte_does_not_fit(tmp_path, arguments):
    import resource

    if "mp4" in arguments:
        pytest.importorskip("av", reason="needs the extra video")

    def run(limit):
        with open(tmp_path / "printed", "wb") as output:
            done = subprocess.run(
                [sys.executable, "-uBm", "lifestep", *arguments.split()],
                cwd=tmp_path,
                stdout=output,
                stderr=subprocess.PIPE,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
                check=False,
            )
        return (
            done.returncode,
            done.stderr,
            {path: path.read_bytes() for path in tmp_path.iterdir()},
        )

    status, _, before = run(10**7)
    assert status == 0
    status, message, after = run(max(map(len, before.values())) - 1)
    assert (status, b"File too large" in message) == (2, True)
    assert after == before or "-o" not in arguments.split()


EDGES = ["open", "dead", "wrap", ("open", "wrap"), ("dead", "open")]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("shape", [(7, 8), (1, 9), (6, 1)])
@pytest.mark.parametrize("edges", EDGES)
def test_plaintext_that_is_cut_at_any_byte(edges, shape, line_end):
    world = World(soup(shape, rng=0), edges=edges)
    world.generation, world.comments = 12, ["Name: OO", "a note"]
    text = dumps(world, "cells").replace("\n", line_end)
    for length in range(1, len(text.rstrip())):
        with pytest.raises(ValueError, match=r"cut short|not understood"):
            loads(text[:length])
    assert loads(text.rstrip()) == loads(gzip.compress(text.encode())) == world


@pytest.mark.parametrize(
    "text",
    [
        "!lifestep generation=4\n.O.\nOOO\nO..\n",  # Earlier releases gave an open world no shape.
        "!lifestep shape=3x3 generation=4\n.O\nOOO\nO\n",
        "!lifestep shape=3x3 generation=4\n.O\nOOO\nO\n!an afterword",
        "!lifestep shape=2x2 generation=4\n.O\nOOO\nO.",
        "```\n!lifestep shape=3x3 generation=4\n.O\nOOO\nO\n```",
    ],
)
def test_plaintext_that_is_older_or_edited(text):
    assert loads(text) == loads("bo$3o$o!")


def test_older_plaintext_that_is_cut_within_a_row():
    with pytest.raises(ValueError, match="1 of 3 cells and no line end"):
        loads("!lifestep generation=4\n.O.\nOOO\nO")
