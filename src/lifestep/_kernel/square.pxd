# A square of 32 x 32 cells, stepped without leaving the registers. Beyond it all is dead.
#
# A row is a lane of 32 bits. Vector k holds rows k, k + SQUARE_VECTORS, k + 2 * SQUARE_VECTORS and
# so on, so the rows above and below are the vectors beside it, and only the first and the last
# vector have to borrow from another lane.

from libc.stdint cimport uint32_t

from lifestep._kernel.logic cimport Logic, RowSums, logic_t, next_cells, sum_three
from lifestep._kernel.vector cimport *
from lifestep._rules.codes cimport LIFE, RuleCode


cdef enum:
    SQUARE_SIDE = 32
    LANES = VECTOR // 4
    SQUARE_VECTORS = SQUARE_SIDE // LANES


cdef union Square:
    vec vectors[SQUARE_VECTORS]
    uint32_t lanes[SQUARE_SIDE]  # by lane_of(row); the first column is the highest bit


cdef inline int lane_of(int row) noexcept nogil:
    return row % SQUARE_VECTORS * LANES + row // SQUARE_VECTORS


cdef inline RowSums sum_lanes(vec cells) noexcept nogil:
    return sum_three(lanes_halved(cells), cells, lanes_doubled(cells))


cdef inline void step_square(
    const logic_t* rule, Square* square, const Square* allowed
) noexcept nogil:
    """One generation. Only the cells set in `allowed` may live; NULL allows all."""
    cdef:
        vec* cells = square.vectors
        RowSums upper = sum_lanes(cells[0]), last = sum_lanes(cells[SQUARE_VECTORS - 1])
        RowSums above = last, beyond = upper, lower, below
        int pair, k
    above.ones, above.twos = lanes_before(last.ones), lanes_before(last.twos)
    beyond.ones, beyond.twos = lanes_after(upper.ones), lanes_after(upper.twos)
    above.triples = sum_lanes(lanes_before(last.cells)).triples
    beyond.triples = sum_lanes(lanes_after(upper.cells)).triples
    for pair in range(SQUARE_VECTORS // 2):
        k = 2 * pair
        if k + 2 < SQUARE_VECTORS:
            lower, below = sum_lanes(cells[k + 1]), sum_lanes(cells[k + 2])
        else:
            lower, below = last, beyond
        cells[k] = next_cells(rule, upper, lower, above, False)
        cells[k + 1] = next_cells(rule, upper, lower, below, True)
        if allowed:
            cells[k] = and_(cells[k], allowed.vectors[k])
            cells[k + 1] = and_(cells[k + 1], allowed.vectors[k + 1])
        above, upper = lower, below


cdef inline void advance_square(
    const Logic* logic, const RuleCode* rule, Square* square, int generations
) noexcept nogil:
    """`logic` was prepared from `rule`. This is long, so call it from only a few places."""
    if rule.mask == LIFE:
        for _ in range(generations):
            step_square(&logic.life, square, NULL)
    elif rule.table:
        for _ in range(generations):
            step_square(&logic.by_table, square, NULL)
    else:
        for _ in range(generations):
            step_square(&logic.by_count, square, NULL)
