"""Writing a file so that it is always either the old one or the whole new one."""

import errno
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]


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
def replacing(
    path: FilePath, rescue: Callable[[str, OSError], None] | None = None
) -> Iterator[BinaryIO]:
    """A draft beside the file, which takes the file's place only if all of it gets written.

    Windows will not replace a file that another program has open. Then `rescue` is given the
    whole draft's name and the error, and may move the draft before it is removed.
    """
    check_replaceable(path)
    if _is_device(path):  # A pipe or /dev/null has no old content, and must stay what it is.
        with open(path, "wb") as stream:
            yield stream
        return
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".lifestep-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as stream:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        try:
            os.replace(draft, target)
        except OSError as error:
            if not rescue:
                raise
            rescue(draft, error)
    except OSError as error:
        if error.errno and error.filename in (None, draft):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise
    finally:
        with suppress(FileNotFoundError):
            os.remove(draft)
