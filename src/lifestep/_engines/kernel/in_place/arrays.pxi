# bytes.pxi's step_whole, for one board of cells that are not adjacent bytes.

cdef enum:
    NARROWED_PIECE = 1 << 15  # cells that are copied to bytes at a time


cdef bint transfer_array(
    const Array* array, const Sheet* sheet, uint8_t* packed, uint8_t* narrow, bint packing
) noexcept nogil:
    """Pack or unpack a board of any cells, by way of a few rows of bytes."""
    cdef:
        Py_ssize_t columns = sheet.columns, height = divide_up(NARROWED_PIECE, columns)
        Py_ssize_t count = divide_up(sheet.rows, height), turn, top
        Array piece = array[0]
    for turn in range(count):
        # Unpacking starts with the rows that were packed last, which may still be in cache.
        top = height * (turn if packing else count - 1 - turn)
        piece.cells = array.cells + top * array.strides[1]
        piece.shape[1] = min(height, sheet.rows - top)
        if not packing:
            unpack_strips(sheet, packed + top * sheet.stride, narrow, piece.shape[1], columns, 0)
        if not convert_array(&piece, narrow, not packing):
            return False
        if packing:
            pack_strips(sheet, packed + top * sheet.stride, narrow, piece.shape[1], columns)
    return True


cdef bint step_array(const Array* array, Task task) noexcept nogil:
    cdef:
        uint8_t stack[STACK_BYTES]
        Sheet sheet
    measure_board(&sheet, array.shape[1], array.shape[2], task)
    if sheet_bytes(&sheet) > WHOLE_BYTES:
        return False
    cdef:
        uint8_t* scratch = claim_scratch(&sheet, stack)
        uint8_t* narrow = <uint8_t*>PyMem_RawMalloc(
            min(sheet.rows * sheet.columns, NARROWED_PIECE + sheet.columns)
        )
        bint done = scratch != NULL and narrow != NULL
    done = done and transfer_array(array, &sheet, sheet.cells[0], narrow, True)
    if done:
        mend(&sheet, sheet.cells[0], 0, sheet.rows)
        advance_sheet(&sheet, 0, task.generations)
        transfer_array(array, &sheet, sheet.cells[task.generations & 1], narrow, False)
    PyMem_RawFree(narrow)
    release_scratch(scratch, stack)
    return done
