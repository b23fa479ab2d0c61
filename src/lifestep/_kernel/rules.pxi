# A rule as compiled code holds it. _rules/codes.py says how Python passes it.

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_GET_SIZE

cdef enum:
    TABLE_BYTES = 64
    FIRST_TABLE = 1 << 2 * SURVIVAL  # past every mask


cdef struct Rule:
    # It points into the code that it was read from, which must outlive it.
    uint32_t mask  # of a B/S rule, and otherwise FIRST_TABLE
    const uint8_t* table  # or NULL. Its byte is chosen by a block's top rows, its bit by the last.
    const uint32_t* each  # or NULL. For each board a mask, or FIRST_TABLE + n for the nth table.
    Py_ssize_t boards  # in `each`


cdef inline Rule rule_of_mask(uint32_t mask) noexcept nogil:
    return Rule(mask, NULL, NULL, 0)


cdef inline Rule read_rule(object code) except *:
    if type(code) is int:
        return rule_of_mask(code)
    each, tables = code if type(code) is tuple else (None, code)
    cdef Rule rule = rule_of_mask(FIRST_TABLE)
    if PyBytes_GET_SIZE(<bytes?>tables):
        rule.table = <const uint8_t*>PyBytes_AS_STRING(tables)
    if each is not None:
        rule.boards = PyBytes_GET_SIZE(<bytes?>each) // sizeof(uint32_t)
        rule.each = <const uint32_t*>PyBytes_AS_STRING(each)
    return rule


cdef inline Rule rule_of_board(Rule rule, Py_ssize_t board) noexcept nogil:
    if not rule.each:
        return rule
    if rule.each[board] < FIRST_TABLE:
        return rule_of_mask(rule.each[board])
    rule.table += <size_t>(rule.each[board] - FIRST_TABLE) * TABLE_BYTES
    return Rule(FIRST_TABLE, rule.table, NULL, 0)


cdef inline bint in_table(const uint8_t* table, Py_ssize_t block) noexcept nogil:
    return table[block >> 3] >> 7 - (block & 7) & 1
