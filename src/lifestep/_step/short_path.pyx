"""The short path: a plain call of `step`, from its arguments to its cells, in compiled code.

A small board is stepped right here by the classic in-cell method, because packing it into bits
would take longer than the step. Rows of bytes are stepped where they lie. Lists and wider numbers
are narrowed to bytes on the stack, stepped there, and widened again.

A larger board is offered to the packed engine. Whatever both decline is left untouched for
general.py, which handles every board and explains every mistake.
"""

from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.object cimport PyObject
from libc.stdint cimport *

from lifestep._kernel.internals cimport *
from lifestep._kernel.narrowing cimport *
from lifestep._kernel.vector cimport *
from lifestep._rules.codes cimport *

from functools import lru_cache

import numpy as np

from lifestep._kernel import IN_CELL
from lifestep._rules.rule import Rule
from lifestep._step.arrays import IMAGE_CHANNELS
from lifestep._step.general import bounded_settings, suits_one_thread

include "../_kernel/in_cell_vectors.pxi"
include "../_kernel/lists.pxi"

cdef enum:
    SMALL_VECTORS = 768  # under Life, packing wins if there are more vectors than this to step


cdef object ndarray = np.ndarray, integer = np.integer


def try_call(
    board, generations=1, rule="B3/S23", edges="dead", workers=1, engine=None, bint skip=True, /
):
    """Do what `step` would do and return True, or leave the board untouched and return False."""
    cdef Options options = options_for(rule, edges, workers, engine)
    cdef int64_t count = plain_count(generations)
    if options is None or count < 0:
        return False
    if try_small(board, count, options):
        raise_any_interrupt(count)
        return True
    if type(board) is ndarray and could_be_images(board):  # the general path may ask for `axes`
        return False
    if options.has_workers and not suits_one_thread(board, count):
        return False
    return options.try_step(board, generations, options.code, options.wrap_bits, skip)


# Small boards.

cdef inline bint try_small(object board, int64_t generations, Options options) except -1:
    if type(board) is list:
        return try_small_lists(<list>board, generations, options)
    return type(board) is ndarray and try_small_array(array_fields(board), generations, options)


cdef bint try_small_lists(list rows, int64_t generations, Options options) except -1:
    cdef:
        Lists lists
        ByteBoard board
        uint8_t narrowed[(SMALL_VECTORS + 1) * VECTOR]
    if not describe_lists(&lists, rows):
        return False
    if not describe_small(&board, lists.rows, lists.columns, generations, options):
        return False
    if shares_rows(rows) or not narrow_lists(&lists, rows, narrowed):
        return False
    step_narrowed(&board, narrowed, generations)
    if not widen_lists(&lists, rows, narrowed, True):
        raise RuntimeError("board changed while it was being stepped")
    return True


cdef bint try_small_array(const ArrayFields* array, int64_t generations, Options options) noexcept:
    cdef:
        Encoding cell
        ByteBoard board
        uint8_t narrowed[(SMALL_VECTORS + 1) * VECTOR]
    if not (is_writable(array) and read_encoding(&cell, array) and has_plain_rows(array, cell)):
        return False
    if not describe_small(&board, array.shape[0], array.shape[1], generations, options):
        return False
    if cell.size == 1 and board.columns >= VECTOR:
        board.cells, board.row_stride = <uint8_t*>array.data, array.strides[0]
        if not all_bits(board.cells, board.rows, board.columns, board.row_stride):
            return False
        step_by_vectors(&board, generations)
        return True
    if not convert_board(array, cell, narrowed, INWARD):
        return False
    step_narrowed(&board, narrowed, generations)
    return convert_board(array, cell, narrowed, OUTWARD)


cdef inline bint describe_small(
    ByteBoard* board, Py_ssize_t rows, Py_ssize_t columns, int64_t generations, Options options
) noexcept:
    """Fill in all but where the cells lie, and return whether the work is small."""
    board.rows, board.columns = rows, columns
    board.rule, board.wrap = options.rule, options.wrap
    return 0 < <double>rows * divide_up(columns, VECTOR) * generations <= options.small_vectors


cdef int vector_cost(RuleCode rule) noexcept:
    """The time to step a vector, as a multiple of that under Life.

    Any other rule of counts compares each of its counts in turn. Only NEON can look up a table for
    a whole vector at once.
    """
    cdef int cost = 1
    if rule.table:
        return 4 if GATES == SELECTS else 16
    if rule.mask == LIFE:
        return cost
    while rule.mask:
        rule.mask &= rule.mask - 1
        cost += 1
    return cost


cdef inline void step_narrowed(ByteBoard* board, uint8_t* narrowed, int64_t generations) noexcept:
    board.cells, board.row_stride = narrowed, board.columns
    store(narrowed + board.rows * board.columns, splat(0))  # a short last row is read as a vector
    step_by_vectors(board, generations)


cdef inline bint convert_board(
    const ArrayFields* array, Encoding cell, uint8_t* narrowed, Direction way
) noexcept:
    """Narrow or widen an array. Rows with no gap between them go as one run, which is quicker."""
    cdef:
        Py_ssize_t rows = array.shape[0], columns = array.shape[1], row_stride = array.strides[0]
        Run run = Run(array.data, narrowed, columns, 0)
    if row_stride == columns * cell.size:
        rows, run.count = 1, rows * columns
    for _ in range(rows):
        if not convert_adjacent(run, cell, way):
            return False
        run.cells = <uint8_t*>run.cells + row_stride
        run.narrowed += run.count
    return True


# The other arguments.

cdef inline int64_t plain_count(object generations) except? -1:
    """The count of generations, or -1 unless it is a single whole number in range."""
    cdef int overflow
    if type(generations) is not int and not isinstance(generations, integer):
        return -1
    return PyLong_AsLongLongAndOverflow(generations, &overflow)  # this gives -1 if it overflows


cdef inline bint could_be_images(object board) except -1:
    cdef const ArrayFields* array = array_fields(board)
    return array.ndim > 2 and array.shape[array.ndim - 1] <= IMAGE_CHANNELS


@cython.final
@cython.internal
cdef class Options:
    """The options of a call, checked once and turned into what the engine takes."""

    cdef:
        object try_step, code, wrap_bits
        RuleCode rule
        int wrap
        double small_vectors  # a small job's most vectors, summed over its generations
        bint has_workers

    def __init__(self, rule, edges, workers, engine):
        settings = bounded_settings(rule, edges, workers, engine, True)
        self.try_step, self.code = settings.engine.try_step, settings.code
        self.rule = read_rule(self.code)
        self.wrap = self.wrap_bits = settings.wrap
        is_packed_kernel = settings.engine_name not in (IN_CELL, "python")
        self.small_vectors = SMALL_VECTORS // vector_cost(self.rule) if is_packed_kernel else 0
        self.has_workers = workers != 1


cdef object cached_options = lru_cache(maxsize=256)(Options)
# A loop passes the same objects each time, and comparing those is quicker than any cache.
cdef object latest_rule = None, latest_edges = None, latest_workers = None, latest_engine = None
cdef Options latest_options = None


cdef inline Options options_for(object rule, object edges, object workers, object engine):
    """None unless each option is safe to cache: a list can change, and 1.0 would be taken for 1."""
    global latest_rule, latest_edges, latest_workers, latest_engine, latest_options
    with cython.critical_section(cached_options):
        if (
            rule is latest_rule
            and edges is latest_edges
            and workers is latest_workers
            and engine is latest_engine
        ):
            return latest_options
    if not (
        (type(rule) is str or type(rule) is Rule)
        and (type(edges) is str or is_pair_of_text(edges))
        and type(workers) is int
        and (engine is None or type(engine) is str)
    ):
        return None
    options = cached_options(rule, edges, workers, engine)
    with cython.critical_section(cached_options):
        latest_rule, latest_edges, latest_workers, latest_engine = rule, edges, workers, engine
        latest_options = options
    return options


cdef inline bint is_pair_of_text(object edges) except -1:
    return type(edges) is tuple and len(edges) == 2 and type(edges[0]) is type(edges[1]) is str
