"""Fuzz the file and rule parsers with atheris.

    pip install atheris
    mkdir -p corpus && python tools/fuzz_parsers.py corpus -max_total_time=600 -timeout=5

Any input must give a world that survives a round trip, or a ValueError of one printable line.
"""

import gzip
import io
import sys
import warnings
from contextlib import suppress
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["lifestep._files", "lifestep._rules"]):
    from lifestep import Rule, World, loads, write
    from lifestep._files.reading import load_text
    from lifestep._files.request import Request
    from lifestep._files.streams import patterns_in

LIMIT = 1 << 20
# The first byte of an input picks one of these, and whether the rest is a stream, or gzipped.
REQUESTS = [
    Request(max_cells=LIMIT),
    Request(max_cells=LIMIT, shape=(9, 12)),
    Request(max_cells=LIMIT, edges="open", rule="B36/S23"),
    Request(max_cells=LIMIT, edges=("wrap", "open"), shape=(7, 7)),
]


def samples() -> list[bytes]:
    np.save(array := io.BytesIO(), np.eye(3, dtype=">f4"))
    return [
        b"#CXRLE Pos=-1,-2 Gen=7\n#C note\nx = 3, y = 3, rule = B3/S23:T30,20\nbo$2bo$3o!\n",
        b"#r 23/36\nx = 0, y = 0, rule = LifeHistory:P0,9\n.A2B$1000$C3000Dxy12\n3o2!",
        b"x=1,y=1,rule=b3s23:K4*,5+1\n9999999999999b2000o!",
        b"!Name: glider\n.O\n..*\n\nOOO\n",
        b"#Life 1.05\n#D note\n#R 23/3\n#P -1 -1\n.*\n#P 99999999999999990 4\n**\n",
        b"#Life 1.06\n0 -1\n1 0\n-1 +1\n",
        b"[[0, 1.0], [true, 0]]\n[[1]]\n[]\n[[]]",
        b"[M2] (golly)\n#R B36/S23\n#G 7\n#C note\n.*$..*$***$\n4 1 0 0 1\n5 0 2 2 0\n6 3 3 0 3\n",
        b"[M2]\n#R B3/S23:T30,20\n$$..**$\n4 0 0 0 1\n",
        b"!lifestep shape=2x3 origin=0,-4 edges=wrap,open generation=9\n! note\n.O.\nOO\n",
        b"Look:\n> ```text\n>   # . #\n>   . # #\n> ```\nthanks",
        b"[code]0,1.0,0\r\n1,1,0[/code]",
        saved(World([[1, 1]], edges="open"), "npz"),
        saved(World(np.eye(3)[None], edges="wrap"), "npz"),
        b"[M2]\n#R LifeHistory\n1 0 0 0 1\n2 0 0 1 0\n1 0 2 3 1\n1 1 0 1 0\n2 3 4 0 0\n3 0 2 0 5\n",
        b"[M2] (lifestep) nodes=2\n#R B3/S23:T\n#C Name: a\n**$\n4 0 0 0 1\n",
        b"[M2]\n#FRAMES 1 0 2^2\n*$\n#FRAME 0 1\n",
        b"! a glider\n2k1h@!\n.O\n2.O\n3O\n",
        b"#N Glider #C note x = 3, y = 3, rule = B3/S23 bo$2bo$3o!",
        b"sep=,\nA board\n3\n5\n-----\n-XXX-\n-----\n",
        b',0,1,2\n0,True,0,1\n"1",1,0.0,0\n2,0,0,1\n',
        b"     \n xxx \n     \n",
        b"#Life 1.02\n.*\n",
        b"yl144_1_16_afb5",
        b"B2o/S2-mH",
        b"B3/S23",
        b"x = 2, y = 1, rule = B2-a3ck/S12-n:T9,9\n2o!",
        b"#r B2/S34H\n3o!\nprose\nx=1,y=1,rule=B13/S012V\no!\nglider\nxs2_1yzw1\n[[1]]\n",
        b"MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA",
        b"xq4_6frc",
        b"Gosper gun",
        array.getvalue(),
        gzip.compress(b"3o!"),
    ]


def saved(world: World, format: str) -> bytes:
    write(stream := io.BytesIO(), world, format=format)
    return stream.getvalue()


def check_round_trip(world: World) -> None:
    small = np.prod(world.shape, dtype=float) < LIMIT
    for format in ["npz", "mc", "rle", *["cells"] * int(small)]:
        try:
            content = saved(world, format)
        except ValueError as error:
            assert format != "npz", error
            continue
        twin = loads(content)
        assert (twin, twin.generation, twin.comments) == (world, world.generation, world.comments)


def try_input(data: bytes) -> None:
    choice, content = sum(data[:1]), data[1:]
    request, rule = REQUESTS[choice % len(REQUESTS)], None
    with suppress(ValueError):
        rule = Rule(content.decode(errors="replace"))
    assert rule is None or Rule(str(rule)) == rule
    if choice >= 240:
        content = gzip.compress(content)
    try:
        if choice & 16:
            worlds = [world for _, world, _ in patterns_in(io.BytesIO(content), "input", request)]
        else:
            worlds = load_text(content, "input", request).worlds
    except ValueError as error:
        assert str(error).isprintable() and len(str(error)) < 400, error
        return
    for world in worlds:
        check_round_trip(world)


if __name__ == "__main__":
    warnings.simplefilter("error")
    for number, sample in enumerate(samples()):
        for choice in 0, 16:
            Path(sys.argv[1], f"sample-{number}-{choice}").write_bytes(bytes([choice]) + sample)
    atheris.Setup(sys.argv, try_input)
    atheris.Fuzz()
