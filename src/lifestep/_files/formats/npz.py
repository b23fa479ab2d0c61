"""NumPy's archive of arrays, holding all of any world. docs/formats.md lists the arrays."""

import io
import zipfile
import zlib
from typing import Any, BinaryIO, cast

import numpy as np
from numpy.lib import format as numpy_format

from lifestep._base.arguments import check_shape
from lifestep._files.compression import check_expansion
from lifestep._files.formats import npy
from lifestep._files.formats.headers import Comments
from lifestep._files.placing import place_world
from lifestep._files.request import Request
from lifestep._files.text import decode, encode
from lifestep._kernel.settings import world_settings
from lifestep._rules.board_rules import spelled
from lifestep._storage.universe import Universe
from lifestep._world import World, world_of
from lifestep._world.state import from_arrays, to_arrays

MAGIC = b"PK\x03\x04"

_MARK = "lifestep_format"  # An array of this name marks an archive as ours, and holds _FORMAT.
_FORMAT = 1  # Every later release must read it.
_NUMPYS_METHODS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED


def read(stream: BinaryIO, request: Request) -> tuple[World, bool]:
    """The world, and whether the archive held only a bare array."""
    arrays = {}
    try:
        with zipfile.ZipFile(stream) as archive:
            members = {info.filename.removesuffix(".npy"): info for info in archive.infolist()}
            _check_members(members, request)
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
        cause = f"the archive is damaged: an array is missing or wrong ({error!r})"
        raise ValueError(cause) from None


def _check_members(members: dict[str, zipfile.ZipInfo], request: Request) -> None:
    size = sum(info.file_size for info in members.values())
    compressed_size = sum(info.compress_size for info in members.values())
    # A world's bits may be all dead, and then shrink a thousandfold at any size.
    check_expansion(size - request.max_cells // 8, compressed_size)
    if any(info.compress_type not in _NUMPYS_METHODS for info in members.values()):
        raise ValueError("the archive is not compressed as NumPy does it; unpack it first")
    if _MARK not in members and len(members) != 1:
        raise ValueError(f"the archive holds {len(members)} files, and no lifestep world")


def _restore(arrays: dict[str, Any], request: Request) -> World:
    if arrays[_MARK].item() != _FORMAT:
        raise ValueError("the archive was written by a newer lifestep; upgrade to read it")
    rule, edges = arrays["rule"][()], arrays["edges"].tolist()
    settings = world_settings(
        None, rule, edges, request.workers, request.engine, None, request.max_cells
    )
    if "bits" in arrays:
        request.check_size(check_shape(arrays["shape"].tolist()))
    world = world_of(from_arrays(arrays, settings, limited=True))
    world.generation = int(arrays["generation"].item())
    world.comments = decode(arrays["comments"].tobytes()).split("\n")[:-1]
    return world


def write(stream: BinaryIO, universe: Universe, comments: Comments) -> None:
    arrays = {
        _MARK: _FORMAT,
        "rule": spelled(universe.settings.rule),
        "edges": universe.settings.edges,
        "generation": str(universe.generation),  # It may be too large for any dtype.
        "comments": np.frombuffer(encode("".join(line + "\n" for line in comments)), np.uint8),
        **to_arrays(universe),
    }
    # zipfile seeks backwards in any stream that says it can, which gzip says falsely.
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                numpy_format.write_array(member, np.asarray(array), allow_pickle=False)
    stream.write(content.getbuffer())
