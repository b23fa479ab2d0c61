# A *jump*: any number of generations in one descent of the tree.
#
# A node's result takes two stages of equal length. Nine overlapping nodes give their results, which
# make four nodes, which give theirs. For fewer generations, the highest bit of the count says
# whether the first stage steps or only takes centres, and the other bits go to the second stage.
#
# A batch of nodes of one level goes through each stage together, so that their look-ups overlap.
#
# This part of tree.pyx needs store.pxi, and `leaf_population` from measuring.pxi.

from lifestep._kernel.logic cimport Logic
from lifestep._kernel.square cimport SQUARE_SIDE, Square, advance_square, lane_of
from lifestep._rules.codes cimport RuleCode

cdef enum:
    LEVELS = 67  # the plane's, and those of a margin around it
    IN_BATCH = UNKNOWN + (LEAF_MARK - 1)  # a result that is about to be worked out
    SERIES_LEVEL = 9  # The result of a node of this level takes SERIES_LENGTH generations.
    SERIES_LENGTH = 1 << (SERIES_LEVEL - 2)
    MOST_COUNTED = (1 << 30) - 1  # Counts stop at this, so that a sum of four cannot overflow.


cdef struct Root:
    # A node whose centre is at a fixed place on the plane.
    Id node
    int level

cdef struct Level:
    # The work in hand at one level. On the stack, all the levels would be too much for a thread.
    Id batch[BATCH]
    Id results[BATCH]
    Id parts[9 * BATCH]
    uint32_t series[SERIES_LENGTH]

cdef struct Workspace:
    Level levels[LEVELS]
    Quarters keys[MOST_KEYS]
    Quarters inner[BATCH]
    Id fives[5 * BATCH]
    Leaf leaves[BATCH]

cdef struct Jump:
    Logic logic
    RuleCode rule
    Store* store
    Workspace* space
    int work, early_work  # nodes worked out, and those of them that were early results
    int most_work


# Making nodes from the parts of others


cdef inline void fill_square(const Store* store, Quarters leaves, Square* square) noexcept nogil:
    cdef:
        const Leaf* nw = leaf_at(store, leaves.nw)
        const Leaf* ne = leaf_at(store, leaves.ne)
        const Leaf* sw = leaf_at(store, leaves.sw)
        const Leaf* se = leaf_at(store, leaves.se)
        int row, upper, lower
    for row in range(LEAF_SIDE):
        upper = lane_of(row)
        square.lanes[upper] = (<uint32_t>nw.rows[row] << LEAF_SIDE) | ne.rows[row]
        lower = lane_of(LEAF_SIDE + row)
        square.lanes[lower] = (<uint32_t>sw.rows[row] << LEAF_SIDE) | se.rows[row]


cdef inline void cut_centre(const Square* square, Leaf* leaf) noexcept nogil:
    cdef int row, margin = LEAF_SIDE // 2
    for row in range(LEAF_SIDE):
        leaf.rows[row] = <uint16_t>(square.lanes[lane_of(margin + row)] >> margin)


cdef inline Quarters inner_quarters(const Store* store, Quarters whole) noexcept nogil:
    return Quarters(
        quarters_of(store, whole.nw).se, quarters_of(store, whole.ne).sw,
        quarters_of(store, whole.sw).ne, quarters_of(store, whole.se).nw,
    )


cdef inline void overlap_five(const Store* store, Quarters whole, Quarters* five) noexcept nogil:
    """The nodes that lie half way between a node's quarters, in row order."""
    cdef:
        Quarters nw = quarters_of(store, whole.nw), ne = quarters_of(store, whole.ne)
        Quarters sw = quarters_of(store, whole.sw), se = quarters_of(store, whole.se)
    five[0] = Quarters(nw.ne, ne.nw, nw.se, ne.sw)
    five[1] = Quarters(nw.sw, nw.se, sw.nw, sw.ne)
    five[2] = Quarters(nw.se, ne.sw, sw.ne, se.nw)
    five[3] = Quarters(ne.sw, ne.se, se.nw, se.ne)
    five[4] = Quarters(sw.ne, se.nw, sw.se, se.sw)


cdef void find_centres(Jump* jump, int count, int level, Id* centres) noexcept nogil:
    """The centres of the nodes whose quarters are in the workspace's `keys`."""
    cdef:
        Workspace* space = jump.space
        Square square
        int first = 0, some, k
    while first < count:
        some = min(count - first, <int>BATCH)
        if level > SQUARE_LEVEL:
            for k in range(some):
                space.inner[k] = inner_quarters(jump.store, space.keys[first + k])
            find_all(jump.store, &space.inner[0], some, centres + first)
        else:
            for k in range(some):
                fill_square(jump.store, space.keys[first + k], &square)
                cut_centre(&square, &space.leaves[k])
            find_all(jump.store, &space.leaves[0], some, centres + first)
        first += some


cdef void find_nines(Jump* jump, const Id* nodes, int count, Id* nine) noexcept nogil:
    """For each node, three by three overlapping nodes: its quarters and the five between them."""
    cdef:
        Quarters* keys = jump.space.keys
        Id* five = jump.space.fives
        Quarters whole
        int k
    for k in range(count):
        overlap_five(jump.store, quarters_of(jump.store, nodes[k]), keys + 5 * k)
    find_all(jump.store, keys, 5 * count, five)
    for k in range(count):
        whole = quarters_of(jump.store, nodes[k])
        nine[0], nine[1], nine[2] = whole.nw, five[0], whole.ne
        nine[3], nine[4], nine[5] = five[1], five[2], five[3]
        nine[6], nine[7], nine[8] = whole.sw, five[4], whole.se
        nine += 9
        five += 5


cdef void find_nine_centres(
    Jump* jump, const Id* nodes, int count, int level, Id* centres
) noexcept nogil:
    """The centres of what `find_nines` would find, without storing the nine themselves."""
    cdef:
        Store* store = jump.store
        Quarters* nine = jump.space.keys
        Quarters five[5]
        Quarters whole
        int k
    for k in range(count):
        whole = quarters_of(store, nodes[k])
        overlap_five(store, whole, five)
        nine[0], nine[2] = quarters_of(store, whole.nw), quarters_of(store, whole.ne)
        nine[6], nine[8] = quarters_of(store, whole.sw), quarters_of(store, whole.se)
        nine[1], nine[3], nine[4], nine[5], nine[7] = five[0], five[1], five[2], five[3], five[4]
        nine += 9
    find_centres(jump, 9 * count, level - 1, centres)


cdef void find_fours(Jump* jump, Id* parts, int count) noexcept nogil:
    """Replace grids of three by three parts by the four overlapping nodes that each one makes."""
    cdef:
        Quarters* four = jump.space.keys
        const Id* nine = parts
    for _ in range(count):
        four[0] = Quarters(nine[0], nine[1], nine[3], nine[4])
        four[1] = Quarters(nine[1], nine[2], nine[4], nine[5])
        four[2] = Quarters(nine[3], nine[4], nine[6], nine[7])
        four[3] = Quarters(nine[4], nine[5], nine[7], nine[8])
        nine += 9
        four += 4
    find_all(jump.store, &jump.space.keys[0], 4 * count, parts)


cdef Root widen(Store* store, Root root, int level) noexcept nogil:
    """The same cells with empty space around them, up to at least `level`."""
    cdef:
        Quarters old
        Id nw, ne, sw, se
    while root.level < level:
        old = quarters_of(store, root.node)
        nw = node_of(store, 0, 0, 0, old.nw)
        ne = node_of(store, 0, 0, old.ne, 0)
        sw = node_of(store, 0, old.sw, 0, 0)
        se = node_of(store, old.se, 0, 0, 0)
        root = Root(node_of(store, nw, ne, sw, se), root.level + 1)
    return root


cdef Root narrow(Store* store, Root root) noexcept nogil:
    """The least root with the same cells."""
    cdef Quarters whole, nw, ne, sw, se, inner
    while root.level > SQUARE_LEVEL:
        whole = quarters_of(store, root.node)
        nw, ne = quarters_of(store, whole.nw), quarters_of(store, whole.ne)
        sw, se = quarters_of(store, whole.sw), quarters_of(store, whole.se)
        if nw.nw or nw.ne or nw.sw or ne.nw or ne.ne or ne.se:
            break
        if sw.nw or sw.sw or sw.se or se.ne or se.sw or se.se:
            break
        inner = inner_quarters(store, whole)
        root = Root(find_one(store, &inner), root.level - 1)
    return root


cdef Root with_margin(Store* store, Root root, uint64_t margin) noexcept nogil:
    """A root whose centre holds every cell within `margin` of a live one."""
    cdef int level = root.level - 1
    while level < 63 and (1ULL << level) < margin:
        level += 1
    return widen(store, root, level + 3)


# Results


cdef inline void count_work(Jump* jump, int nodes) noexcept nogil:
    if not jump.store.stopped:
        jump.work += nodes
        if jump.work >= jump.most_work:
            jump.store.stopped = SLICE_ENDED


cdef void step_leaves(
    Jump* jump, const Id* nodes, int count, int generations, Id* results
) noexcept nogil:
    cdef:
        Store* store = jump.store
        Leaf* leaves = jump.space.leaves
        Square square
        int k, number
    for k in range(count):
        for number in range(4):
            prefetch_near(leaf_at(store, quarter_of(store, nodes[k], number)))
    for k in range(count):
        fill_square(store, quarters_of(store, nodes[k]), &square)
        advance_square(&jump.logic, &jump.rule, &square, generations)
        cut_centre(&square, &leaves[k])
    find_all(store, leaves, count, results)


cdef inline void first_stage(
    Jump* jump, const Id* nodes, int count, int level, bint is_stepping, Id* parts
) noexcept nogil:
    """Leave in `parts` the four nodes with which each node's second stage begins."""
    if is_stepping:
        find_nines(jump, nodes, count, parts)
        take_results(jump, parts, 9 * count, level - 1)
    else:
        find_nine_centres(jump, nodes, count, level, parts)
    find_fours(jump, parts, count)


cdef void work_out(Jump* jump, int count, int level, uint64_t generations) noexcept nogil:
    """Find the centre of each node of a level's batch after some generations."""
    cdef:
        Level* work = &jump.space.levels[level]
        uint64_t stage = 1ULL << (level - 3)
        int k
    if level == SQUARE_LEVEL:
        step_leaves(jump, work.batch, count, <int>generations, work.results)
        return
    first_stage(jump, work.batch, count, level, generations >= stage, work.parts)
    if generations // 2 == stage:
        take_results(jump, work.parts, 4 * count, level - 1)
    elif generations % stage:
        take_early_results(jump, work.parts, 4 * count, level - 1, generations % stage)
    else:
        for k in range(4 * count):
            jump.space.keys[k] = quarters_of(jump.store, work.parts[k])
        find_centres(jump, 4 * count, level - 1, work.parts)
    find_all(jump.store, <Quarters*>work.parts, count, work.results)


cdef void take_results(Jump* jump, Id* nodes, int count, int level) noexcept nogil:
    """Replace each node by its result."""
    cdef:
        Store* store = jump.store
        Id* batch = jump.space.levels[level].batch
        Id* results = jump.space.levels[level].results
        Node* node
        int k, size, seen = 0
    while seen < count and not store.stopped:
        size = 0
        while seen < count and size < BATCH:
            node = node_at(store, nodes[seen])
            if node.result == UNKNOWN:
                node.result = IN_BATCH
                batch[size] = nodes[seen]
                size += 1
            seen += 1
        if size:
            work_out(jump, size, level, 1ULL << (level - 2))
            for k in range(size):
                node_at(store, batch[k]).result = UNKNOWN if store.stopped else results[k]
            count_work(jump, size)
    for k in range(count):
        nodes[k] = 0 if store.stopped else node_at(store, nodes[k]).result


cdef inline bint is_among(Id node, const Id* nodes, int count) noexcept nogil:
    cdef int k
    for k in range(count):
        if nodes[k] == node:
            return True
    return False


cdef void take_early_results(
    Jump* jump, Id* nodes, int count, int level, uint64_t generations
) noexcept nogil:
    """Replace each node by its centre after fewer generations than its result takes."""
    cdef:
        Store* store = jump.store
        Id* batch = jump.space.levels[level].batch
        Id* results = jump.space.levels[level].results
        Memo memo = Memo(0, EARLY_RESULT, generations, 0)
        int k, size, seen = 0
    while seen < count and not store.stopped:
        size = 0
        while seen < count and size < BATCH:
            memo.node = nodes[seen]
            if memo.node and not recall(store, &memo) and not is_among(memo.node, batch, size):
                batch[size] = memo.node
                size += 1
            seen += 1
        if size:
            work_out(jump, size, level, generations)
            for k in range(size):
                remember(store, Memo(batch[k], EARLY_RESULT, generations, results[k]))
            if not store.stopped:
                jump.early_work += size
            count_work(jump, size)
    for k in range(count):
        memo.node = nodes[k]
        nodes[k] = <Id>memo.value if memo.node and recall(store, &memo) else 0


cdef Root jump_root(Jump* jump, Root root, uint64_t generations) noexcept nogil:
    root = with_margin(jump.store, root, generations)
    take_early_results(jump, &root.node, 1, root.level, generations)
    return Root(root.node, root.level - 1)


# The population in every generation of a jump, memoised like the jump itself
#
# A node's *series* counts an area as large as its centre in each generation up to its result, or up
# to SERIES_LENGTH. In the second stage that area is the sum of the four nodes' areas. In the first
# it is the sum of the top left four of the nine, which lies a little up and to the left. All nodes
# of a level are out by the same amount at the same time, so their areas still tile the plane.


cdef size_t keep_series(Store* store, const uint32_t* series, size_t length) noexcept nogil:
    """Add a series to `Memos.series`, and return its place there."""
    cdef:
        Memos* memos = &store.memos
        size_t place = memos.series_length, needed = (place + length) * sizeof(uint32_t)
    if memos.series.size < needed and not store.stopped:
        enlarge(store, &memos.series, place * sizeof(uint32_t), needed)
    if not store.stopped:
        memcpy(<uint32_t*>memos.series.start + place, series, length * sizeof(uint32_t))
        memos.series_length += length
    return place


cdef void count_leaves(Jump* jump, Id node, uint32_t* series) noexcept nogil:
    cdef:
        Square square
        Leaf centre
        int generation
    fill_square(jump.store, quarters_of(jump.store, node), &square)
    for generation in range(SQUARE_SIDE // 4):
        advance_square(&jump.logic, &jump.rule, &square, 1)
        cut_centre(&square, &centre)
        series[generation] = leaf_population(&centre)


cdef void sum_series(
    Jump* jump, const Id* nodes, int count, int level, uint32_t* totals, size_t length
) noexcept nogil:
    """Add up the series of at most four nodes."""
    cdef:
        const uint32_t* series
        size_t generation
        int k
    memset(totals, 0, length * sizeof(uint32_t))
    for k in range(count):
        series = series_of(jump, nodes[k], level)
        if series:
            for generation in range(length):
                totals[generation] += series[generation]
    for generation in range(length):
        totals[generation] = min(totals[generation], <uint32_t>MOST_COUNTED)


cdef const uint32_t* series_of(Jump* jump, Id node, int level) noexcept nogil:
    """A node's series, until the next is kept. It is NULL for an empty node, or once stopped."""
    cdef:
        Store* store = jump.store
        Memo memo = Memo(node, SERIES, 0, 0)
        uint32_t* series = jump.space.levels[level].series
        size_t length = <size_t>1 << (min(level, SERIES_LEVEL) - 2), half = length // 2
        Id parts[9]
    if not node or store.stopped:
        return NULL
    if not recall(store, &memo):
        if level == SQUARE_LEVEL:
            count_leaves(jump, node, series)
        elif level > SERIES_LEVEL:  # the second stage is long enough alone
            first_stage(jump, &node, 1, level, False, parts)
            sum_series(jump, parts, 4, level - 1, series, length)
        else:
            find_nines(jump, &node, 1, parts)
            parts[2], parts[3] = parts[3], parts[4]  # so that the top left four come first
            sum_series(jump, parts, 4, level - 1, series, half)
            first_stage(jump, &node, 1, level, True, parts)
            sum_series(jump, parts, 4, level - 1, series + half, half)
        memo.value = keep_series(store, series, length)
        remember(store, memo)
        count_work(jump, 1)
    return NULL if store.stopped else <uint32_t*>store.memos.series.start + memo.value
