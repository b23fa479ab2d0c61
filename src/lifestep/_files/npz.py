"""NumPy's archive of arrays, holding all of any world. docs/formats.md lists the arrays."""

import zipfile
import zlib
from typing import Any, BinaryIO, cast

import numpy as np
from numpy.lib import format as numpy_format

from lifestep._base.arguments import check_shape
from lifestep._files import npy
from lifestep._files.comments import decode, encode
from lifestep._files.compression import check_expansion
from lifestep._files.placing import place_world
from lifestep._files.request import Request
from lifestep._kernel.settings import world_settings
from lifestep._rules.board_rules import spelled
from lifestep._world import World
from lifestep._world.state import from_arrays, to_arrays

MAGIC = b"PK\x03\x04"

_FORMAT = 1  # every later release must read it
_MARK = "lifestep_format"
_NUMPYS_METHODS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED


def read(stream: BinaryIO, request: Request) -> tuple[World, bool]:
    """The world, and whether the archive held only a bare array."""
    try:
        with zipfile.ZipFile(stream) as archive:
            members = {info.filename.removesuffix(".npy"): info for info in archive.infolist()}
            # A world's bits may be all dead, and then shrink a thousandfold at any size.
            size = sum(info.file_size for info in members.values()) - request.max_cells // 8
            check_expansion(size, sum(info.compress_size for info in members.values()))
            if any(info.compress_type not in _NUMPYS_METHODS for info in members.values()):
                raise ValueError("the archive is not compressed as NumPy does it; unpack it first")
            if _MARK not in members and len(members) != 1:
                raise ValueError(f"the archive holds {len(members)} files, and no lifestep world")
            arrays = {}
            for name, info in members.items():
                with cast(BinaryIO, archive.open(info)) as member:
                    if _MARK not in members:
                        return npy.read(member, request), True
                    arrays[name] = npy.read_array(member, npy.read_header(member))
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError):
        raise ValueError("the archive is damaged, encrypted or cut short") from None
    try:
        return place_world(_restore(arrays, request), request), False
    except (KeyError, TypeError, OverflowError) as error:
        raise ValueError(
            f"the archive is damaged: an array is missing or wrong ({error!r})"
        ) from None


def _restore(arrays: dict[str, Any], request: Request) -> World:
    if arrays[_MARK].item() != _FORMAT:
        raise ValueError("the archive was written by a newer lifestep; upgrade to read it")
    rule, edges = arrays["rule"][()], arrays["edges"].tolist()
    settings = world_settings(
        None, rule, edges, request.workers, request.engine, None, request.max_cells
    )
    if "bits" in arrays:
        request.check_size(check_shape(arrays["shape"].tolist()))
    universe = from_arrays(arrays, settings, limited=True)
    world = World._of(universe)
    world.generation = int(arrays["generation"].item())
    world.comments = decode(arrays["comments"].tobytes()).split("\n")[:-1]
    return world


def write(stream: BinaryIO, world: World) -> None:
    comments = encode("".join(line + "\n" for line in world.comments))
    arrays = {
        _MARK: _FORMAT,
        "rule": spelled(world._universe.settings.rule),
        "edges": world._universe.settings.edges,
        "generation": str(world.generation),  # it may be too large for any dtype
        "comments": np.frombuffer(comments, np.uint8),
        **to_arrays(world._universe),
    }
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                numpy_format.write_array(member, np.asarray(array), allow_pickle=False)
