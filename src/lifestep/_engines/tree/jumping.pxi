# Any number of generations in one descent.
#
# A node's result takes two stages of equal length: nine nodes give their results, which make four
# nodes, which give theirs. For fewer generations, the highest bit of the count says whether the
# first stage steps or only takes centres, and the other bits are left to the second stage.

cdef enum:
    SQUARE_GENERATIONS = SQUARE_SIDE // 4


cdef struct Jump:
    AnyRule table
    Store* store
    bint is_life
    int effort, work, early_work  # nodes: the most to work out, those done, those stopped short


cdef void start_jump(Jump* jump, Store* store, uint32_t rule, int effort) noexcept nogil:
    tabulate(&jump.table, rule)
    jump.store, jump.is_life = store, rule == LIFE
    jump.effort, jump.work, jump.early_work = effort, 0, 0


cdef inline void count_work(Jump* jump) noexcept nogil:
    jump.work += 1
    if jump.work >= jump.effort and not jump.store.stopped:
        jump.store.stopped = SLICE_ENDED


cdef inline void advance_square(const Jump* jump, Square* square, int generations) noexcept nogil:
    cdef Life life
    if jump.is_life:
        for _ in range(generations):
            step_square(&life, square, NULL)
    else:
        for _ in range(generations):
            step_square(&jump.table, square, NULL)


cdef Id step_leaves(Jump* jump, Id node, int generations) noexcept nogil:
    cdef:
        Square square
        Leaf leaf
    fill_square(jump.store, quarters_of(jump.store, node), &square)
    advance_square(jump, &square, generations)
    cut_centre(&square, &leaf)
    return leaf_of(jump.store, &leaf)


cdef inline void take_results(Jump* jump, Id* nodes, int count, int level) noexcept nogil:
    """Replace each node by its result."""
    cdef:
        Id result
        int k
    for k in range(count):
        result = node_at(jump.store, nodes[k]).result
        nodes[k] = work_out_result(jump, nodes[k], level) if result == UNKNOWN else result


cdef Id work_out_result(Jump* jump, Id node, int level) noexcept nogil:
    cdef:
        Store* store = jump.store
        Id nine[9]
        Id four[4]
        Id result
    if store.stopped:
        return 0
    if level == SQUARE_LEVEL:
        result = step_leaves(jump, node, SQUARE_GENERATIONS)
    else:
        find_nine(store, node, nine)
        take_results(jump, nine, 9, level - 1)
        find_four(store, nine, four)
        take_results(jump, four, 4, level - 1)
        result = node_of(store, quarters_from(four, 2))
    if not store.stopped:
        node_at(store, node).result = result
        count_work(jump)
    return result


cdef void first_stage(Jump* jump, Id node, int level, bint stepping, Id* four) noexcept nogil:
    """The nodes of the second stage."""
    cdef Id nine[9]
    if stepping:
        find_nine(jump.store, node, nine)
        take_results(jump, nine, 9, level - 1)
    else:
        find_centres(jump.store, node, level, nine)
    find_four(jump.store, nine, four)


cdef Id early_result(Jump* jump, Id node, int level, uint64_t generations) noexcept nogil:
    """A node's centre after fewer generations than its result takes."""
    cdef:
        Store* store = jump.store
        Note note = Note(node, EARLY_RESULT, generations, 0)
        uint64_t stage = 1ULL << level - 3
        Id four[4]
        int k
    if not node or store.stopped:
        return 0
    if not generations:
        return centre_of(store, quarters_of(store, node), level)
    if recall(store, &note):
        return <Id>note.value
    if level == SQUARE_LEVEL:
        note.value = step_leaves(jump, node, <int>generations)
    else:
        first_stage(jump, node, level, generations >= stage, four)
        for k in range(4):
            four[k] = early_result(jump, four[k], level - 1, generations & (stage - 1))
        note.value = node_of(store, quarters_from(four, 2))
    remember(store, note)
    jump.early_work += 1
    count_work(jump)
    return <Id>note.value


cdef Root with_margin(Store* store, Root root, uint64_t margin) noexcept nogil:
    """A root whose centre holds every cell within `margin` of a live one."""
    cdef int level = root.level - 1
    while level < 63 and 1ULL << level < margin:
        level += 1
    return widen(store, root, level + 3)


cdef Root jump_root(Jump* jump, Root root, uint64_t generations) noexcept nogil:
    root = with_margin(jump.store, root, generations)
    root = Root(early_result(jump, root.node, root.level, generations), root.level - 1)
    return narrow(jump.store, root)
