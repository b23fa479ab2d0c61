# Any number of generations in one descent.
#
# A node's result takes two stages of equal length: nine nodes give their results, which make four
# nodes, which give theirs. For fewer generations, the highest bit of the count says whether the
# first stage steps or only takes centres, and the other bits are left to the second stage.
#
# Up to AT_ONCE nodes of a level go through each stage together, so that their look-ups overlap.

cdef enum:
    SQUARE_GENERATIONS = SQUARE_SIDE // 4
    WAITING = UNKNOWN + (LEAF_MARK - 1)  # a result that is about to be worked out
    TALLY_LEVEL = 9  # see tallying.pxi
    TALLY_GENERATIONS = 1 << TALLY_LEVEL - 2
    LEVELS = 67  # the plane's, and those of a margin around it


cdef struct Level:
    # The nodes in hand at one level. For all levels, that is too much for a thread's stack.
    Id unknown[AT_ONCE]
    Id results[AT_ONCE]
    Id parts[9 * AT_ONCE]
    uint32_t counts[2 * TALLY_GENERATIONS]


cdef struct Jump:
    Cases cases
    Rule rule
    Store* store
    Level* levels
    int effort, work, early_work  # nodes: the most to work out, those done, those stopped short


cdef void start_jump(Jump* jump, Store* store, Rule rule, int effort) noexcept nogil:
    jump.levels = <Level*>PyMem_RawMalloc(LEVELS * sizeof(Level))
    if not jump.levels:
        store.stopped = OUT_OF_MEMORY
    prepare_case(&jump.cases, &rule)
    jump.store, jump.rule = store, rule
    jump.effort, jump.work, jump.early_work = effort, 0, 0
    store.is_jumping = True
    if jump.levels and (store.leaves.move.target.size or store.nodes.move.target.size):
        if go_on_moving(store, <Leaf*>NULL):
            go_on_moving(store, <Quarters*>NULL)
        store.stopped = SLICE_ENDED


cdef inline void count_work(Jump* jump, int nodes) noexcept nogil:
    jump.work += nodes
    if jump.work >= jump.effort and not jump.store.stopped:
        jump.store.stopped = SLICE_ENDED


cdef void step_leaves(
    Jump* jump, const Id* nodes, int count, int generations, Id* results
) noexcept nogil:
    cdef:
        Store* store = jump.store
        Leaf* leaves = store.scratch.leaves
        Quarters quarters
        Square square
        int k, at
    for at in range(count):
        quarters = quarters_of(store, nodes[at])
        for k in range(4):
            prefetch_near(leaf_at(store, quarter(quarters, k >> 1, k & 1)))
    for at in range(count):
        fill_square(store, quarters_of(store, nodes[at]), &square)
        advance_whole_square(&jump.cases, &jump.rule, &square, generations)
        cut_centre(&square, &leaves[at])
    find_all(store, leaves, count, results)


cdef inline void first_stage(
    Jump* jump, const Id* nodes, int count, int level, bint stepping, Id* nines
) noexcept nogil:
    """Leave four nodes for each, for the second stage, at the start of `nines`."""
    if stepping:
        find_nines(jump.store, nodes, count, nines)
        take_results(jump, nines, 9 * count, level - 1)
    else:
        find_nine_centres(jump.store, nodes, count, level, nines)
    find_fours(jump.store, nines, count, nines)


cdef void work_out(
    Jump* jump, const Id* nodes, int count, int level, uint64_t generations, Id* results
) noexcept nogil:
    """The centres of some nodes after some generations; anything, if the work is stopped."""
    cdef:
        uint64_t stage = 1ULL << level - 3
        Id* parts = jump.levels[level].parts
    if level == SQUARE_LEVEL:
        step_leaves(jump, nodes, count, <int>generations, results)
        return
    first_stage(jump, nodes, count, level, generations >= stage, parts)
    if generations >> 1 == stage:
        take_results(jump, parts, 4 * count, level - 1)
    elif generations & (stage - 1):
        take_early_results(jump, parts, 4 * count, level - 1, generations & (stage - 1))
    else:
        take_centres(jump.store, parts, 4 * count, level - 1)
    find_all(jump.store, <Quarters*>parts, count, results)


cdef void take_results(Jump* jump, Id* nodes, int count, int level) noexcept nogil:
    """Replace each node by its result."""
    cdef:
        Store* store = jump.store
        Id* unknown = jump.levels[level].unknown
        Id* results = jump.levels[level].results
        Node* node
        int k, waiting, at = 0
    while at < count and not store.stopped:
        waiting = 0
        while at < count and waiting < AT_ONCE:
            node = node_at(store, nodes[at])
            if node.result == UNKNOWN:
                node.result, unknown[waiting] = WAITING, nodes[at]
                waiting += 1
            at += 1
        if waiting:
            work_out(jump, unknown, waiting, level, 1ULL << level - 2, results)
            for k in range(waiting):
                node_at(store, unknown[k]).result = UNKNOWN if store.stopped else results[k]
            count_work(jump, 0 if store.stopped else waiting)
    for k in range(count):
        nodes[k] = 0 if store.stopped else node_at(store, nodes[k]).result


cdef void take_early_results(
    Jump* jump, Id* nodes, int count, int level, uint64_t generations
) noexcept nogil:
    """Replace each node by its centre after fewer generations than its result takes."""
    cdef:
        Store* store = jump.store
        Id* unknown = jump.levels[level].unknown
        Id* results = jump.levels[level].results
        Note note = Note(0, EARLY_RESULT, generations, 0)
        int k, waiting, at = 0
    while at < count and not store.stopped:
        waiting = 0
        while at < count and waiting < AT_ONCE:
            unknown[waiting] = note.node = nodes[at]
            if note.node and not recall(store, &note):
                k = 0
                while unknown[k] != note.node:
                    k += 1
                waiting += k == waiting
            at += 1
        if waiting:
            work_out(jump, unknown, waiting, level, generations, results)
            for k in range(waiting):
                remember(store, Note(unknown[k], EARLY_RESULT, generations, results[k]))
            jump.early_work += 0 if store.stopped else waiting
            count_work(jump, 0 if store.stopped else waiting)
    for k in range(count):
        note.node = nodes[k]
        nodes[k] = <Id>note.value if note.node and recall(store, &note) else 0


cdef void take_centres(Store* store, Id* nodes, int count, int level) noexcept nogil:
    cdef:
        Quarters* whole = store.scratch.wanted
        int k
    for k in range(count):
        whole[k] = quarters_of(store, nodes[k])
    find_centres(store, whole, count, level, nodes)


cdef Root with_margin(Store* store, Root root, uint64_t margin) noexcept nogil:
    """A root whose centre holds every cell within `margin` of a live one."""
    cdef int level = root.level - 1
    while level < 63 and 1ULL << level < margin:
        level += 1
    return widen(store, root, level + 3)


cdef Root jump_root(Jump* jump, Root root, uint64_t generations) noexcept nogil:
    root = with_margin(jump.store, root, generations)
    if not jump.store.stopped:
        take_early_results(jump, &root.node, 1, root.level, generations)
    return Root(root.node, root.level - 1)
