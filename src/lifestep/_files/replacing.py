"""Writing a file so that it is always either the old one or the whole new one."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]

_OPEN_FILES = "/proc/self/fd"


def name_of(file: object) -> str:
    """An open file's name, if it has one."""
    name = getattr(file, "name", "")
    return os.fsdecode(name) if isinstance(name, str | bytes | os.PathLike) else ""


def check_replaceable(path: FilePath) -> None:
    """Raise what opening the file for writing would, without touching it."""
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    changed = [target] if _is_device(path) else [target, folder]
    if not os.path.isdir(folder):
        problem = errno.ENOENT
    elif os.path.isdir(target):
        problem = errno.EISDIR
    elif not all(os.access(place, os.W_OK) for place in changed if os.path.exists(place)):
        problem = errno.EACCES
    else:
        return
    raise OSError(problem, os.strerror(problem), os.fspath(path))


def _is_device(path: FilePath) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    check_replaceable(path)
    if _is_device(path):  # a pipe or /dev/null has no old content, and must stay what it is
        with open(path, "wb") as stream:
            yield stream
        return
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".lifestep-{os.urandom(8).hex()}.tmp")
    try:
        nameless = _open_nameless(os.path.dirname(target))
        with nameless or open(draft, "xb") as stream:
            with suppress(FileNotFoundError):
                mode = stat.S_IMODE(os.stat(target).st_mode)
                os.chmod(stream.fileno() if nameless else draft, mode)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
            if nameless:  # only when given some descriptor does os.link follow the link
                os.link(f"{_OPEN_FILES}/{stream.fileno()}", draft, src_dir_fd=stream.fileno())
        os.replace(draft, target)
    finally:
        with suppress(FileNotFoundError):
            os.remove(draft)


def _open_nameless(folder: str) -> BinaryIO | None:
    """A file that vanishes if the process is killed. Only Linux has them, on most file systems."""
    with suppress(AttributeError, OSError):
        if os.path.isdir(_OPEN_FILES):
            return open(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None
