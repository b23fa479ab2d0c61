# Rules, edges and results as compiled code holds them. codes.py says how Python passes them.

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_GET_SIZE
from libc.stdint cimport uint8_t, uint32_t


cdef enum:
    # A mask has bit n set for birth on n neighbours, and bit SURVIVAL + n for survival.
    SURVIVAL = 9
    LIFE = 1 << 3 | 1 << (SURVIVAL + 2) | 1 << (SURVIVAL + 3)
    FIRST_TABLE = 1 << (2 * SURVIVAL)  # greater than every mask
    TABLE_BYTES = 64  # a bit for each of the 512 blocks of 3 x 3 cells

    # WRAP_ROWS joins the top edge to the bottom, and WRAP_COLUMNS the left to the right.
    DEAD_EDGES = 0
    WRAP_ROWS = 1
    WRAP_COLUMNS = 2
    WRAP = 3

    # After any result but OK, the board is untouched.
    OK = 0
    BAD_CELL = 1
    BAD_ARGUMENT = 2
    NO_MEMORY = 3


cdef struct RuleCode:
    # The pointers lead into the code that the rule was read from, which must outlive it.
    uint32_t mask  # for a B/S rule, and otherwise FIRST_TABLE
    const uint8_t* table  # or NULL
    const uint32_t* each  # NULL, or for each board a mask, or FIRST_TABLE + n for the nth table
    Py_ssize_t boards  # the length of `each`


cdef inline RuleCode rule_of_mask(uint32_t mask) noexcept nogil:
    return RuleCode(mask, NULL, NULL, 0)


cdef inline RuleCode read_rule(object code) except *:
    if type(code) is int:
        return rule_of_mask(code)
    each, tables = code if type(code) is tuple else (None, code)
    cdef RuleCode rule = rule_of_mask(FIRST_TABLE)
    if PyBytes_GET_SIZE(<bytes?>tables):
        rule.table = <const uint8_t*>PyBytes_AS_STRING(tables)
    if each is not None:
        rule.boards = PyBytes_GET_SIZE(<bytes?>each) // sizeof(uint32_t)
        rule.each = <const uint32_t*>PyBytes_AS_STRING(each)
    return rule


cdef inline RuleCode rule_of_board(RuleCode rule, Py_ssize_t board) noexcept nogil:
    if not rule.each:
        return rule
    if rule.each[board] < FIRST_TABLE:
        return rule_of_mask(rule.each[board])
    cdef size_t number = rule.each[board] - FIRST_TABLE
    return RuleCode(FIRST_TABLE, rule.table + number * TABLE_BYTES, NULL, 0)


cdef enum:
    OUTSIDE = -1


cdef inline Py_ssize_t on_board(Py_ssize_t index, Py_ssize_t length, bint wraps) noexcept nogil:
    """Just past an edge that wraps lies the other end. All else past an edge is OUTSIDE."""
    if 0 <= index < length:
        return index
    if not wraps or index > length:
        return OUTSIDE
    return length - 1 if index < 0 else 0


cdef inline bint in_table(const uint8_t* table, Py_ssize_t block) noexcept nogil:
    """Whether a block's centre lives. A block is its nine cells as bits, the first the highest."""
    cdef uint8_t eight_blocks = table[block >> 3]
    return (eight_blocks >> (7 - (block & 7))) & 1
