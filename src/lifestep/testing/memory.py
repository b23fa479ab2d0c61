"""The extra memory that an entry takes for one board.

There are two gauges. `tracemalloc` counts each byte that Python and NumPy allocate. The system
counts only whole pages, but it sees compiled code too; that needs Linux and glibc's `malloc`.

There, each reading is taken in a fork. It is then the entry's first call on a board of that size,
so scratch that it keeps is counted, and the caller's allocator and `tracemalloc` are untouched.
"""

import ctypes
import gc
import mmap
import platform
import sys
import sysconfig
import tracemalloc
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from lifestep._base.types import Cells
from lifestep.testing.entries import Entry
from lifestep.testing.isolation import in_fork


def _glibc_allocates() -> bool:
    """Any other allocator hides free pages that it reuses, or holds back some that were freed."""
    if platform.libc_ver()[0] != "glibc" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return False  # Free-threaded Python has an allocator of its own.
    # A preloaded allocator, such as jemalloc, replaces this function along with `malloc`. The
    # address of `malloc` itself would not do, as some builds of Python give it a stub of their own.
    in_use, in_glibc = (ctypes.CDLL(name).malloc_usable_size for name in (None, "libc.so.6"))
    return bytes(in_use) == bytes(in_glibc)  # These bytes are each function's address.


_PAGE_COUNTS = Path("/proc/self/smaps_rollup")
COUNTS_PAGES = _glibc_allocates() and _PAGE_COUNTS.exists()
RESOLUTION = 4 * mmap.PAGESIZE  # bytes; the interpreter itself may touch a few new pages

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _PR_SET_THP_DISABLE = -1, -4, 41  # from malloc.h and prctl.h

Gauge = Callable[[Entry, Cells, int], int]


def extra_bytes(gauge: Gauge, entry: Entry, cells: Cells, generations: int = 1) -> int | None:
    """A gauge's reading, or None if it cannot be taken."""

    def read() -> int:
        tracemalloc.stop()
        gc.freeze()  # Freeing old garbage would hide new memory.
        return gauge(entry, cells, generations)

    if COUNTS_PAGES:
        return in_fork(read)
    if gauge is traced_bytes and not tracemalloc.is_tracing():
        with suppress(Exception, SystemExit):  # Checking the result on this board will tell why.
            return gauge(entry, cells, generations)
    return None


def traced_bytes(entry: Entry, cells: Cells, generations: int) -> int:
    """The most that Python and NumPy hold at once, apart from the board itself."""
    advance = entry.advancing(generations)
    tracemalloc.start()
    try:
        # The board is made while tracing, so that replacing a row also counts as freeing one.
        state = entry.start(cells)
        size = _bytes_of_rows(state)
        tracemalloc.reset_peak()
        before, _ = tracemalloc.get_traced_memory()
        advance(state)
        _, peak = tracemalloc.get_traced_memory()
        return max(0, peak - before - max(0, _bytes_of_rows(state) - size))
    finally:
        tracemalloc.stop()


def paged_bytes(entry: Entry, cells: Cells, generations: int) -> int:
    """The new pages that a call touches. It changes the allocator for good, so it needs a fork."""
    libc = ctypes.CDLL(None)
    # Pages stay small, and `free` gives none back, so that the count afterwards is the peak.
    libc.prctl(*map(ctypes.c_ulong, (_PR_SET_THP_DISABLE, 1, 0, 0, 0)))
    libc.mallopt(_M_TRIM_THRESHOLD, -1)
    libc.mallopt(_M_MMAP_MAX, 0)
    advance, state = entry.advancing(generations), entry.start(cells)
    size = _bytes_of_rows(state)
    libc.malloc_trim(0)  # Pages that are free but still resident could be used unseen.
    before = _resident_bytes()
    advance(state)
    pages, new_size = _resident_bytes() - before, _bytes_of_rows(state)
    # Rows of a new size may not fit where the old ones lay, so the board itself may have moved.
    return max(0, pages if new_size == size else pages - new_size)


def _resident_bytes() -> int:
    return 1024 * int(_PAGE_COUNTS.read_bytes().partition(b"Anonymous:")[2].split()[0])


def _bytes_of_rows(state: Any) -> int:
    """This counts a row's spare room, which is part of the board, and not extra."""
    return sum(map(sys.getsizeof, state)) if isinstance(state, list) else 0
