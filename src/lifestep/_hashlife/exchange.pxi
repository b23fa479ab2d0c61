# To and from Nodes, the form that belongs to no engine.

cdef export_nodes(const Store* store, Root root):
    """Each level is numbered in order of first use, so equal patterns give equal arrays."""
    cdef:
        uint32_t[::1] numbers = np.zeros(store.nodes.count, np.uint32)
        Id[::1] ids = np.array([root.node] if root.node else [], np.uint32), below
        uint32_t[:, ::1] quarters
        uint16_t[:, ::1] rows
        uint32_t count, index
        Py_ssize_t at
        int level, k
        Id part
    levels = []
    for level in range(root.level, LEAF_LEVEL, -1):
        if level == SQUARE_LEVEL:
            numbers = np.zeros(store.leaves.count, np.uint32)
        quarters = array = np.empty((len(ids), 4), np.uint32)
        below, count = np.empty(4 * len(ids), np.uint32), 0
        with nogil:
            for at in range(ids.shape[0]):
                for k in range(4):
                    part = quarter(quarters_of(store, ids[at]), k >> 1, k & 1)
                    index = part & (LEAF_MARK - 1)
                    if part and not numbers[index]:
                        below[count] = part
                        count += 1
                        numbers[index] = count
                    quarters[at, k] = numbers[index]
        levels.append(array)
        ids = below[:count]
    rows = array = np.empty((len(ids), LEAF_SIDE), np.uint16)
    for at in range(len(ids)):
        memcpy(&rows[at, 0], leaf_at(store, ids[at]), sizeof(Leaf))
    return Nodes(array, tuple(reversed(levels)))


cdef void import_leaves(Store* store, const uint16_t[:, ::1] rows, Id* ids) noexcept nogil:
    cdef:
        Leaf leaves[MOST_FOUND]
        Py_ssize_t first = 0, count
    while first < rows.shape[0]:
        count = min(rows.shape[0] - first, <Py_ssize_t>MOST_FOUND)
        memcpy(leaves, &rows[first, 0], count * sizeof(Leaf))
        find_all(store, leaves, <int>count, ids + first)
        first += count


cdef void import_level(
    Store* store, const uint32_t[:, ::1] numbers, const Id* below, Id* ids
) noexcept nogil:
    cdef:
        Quarters nodes[MOST_FOUND]
        Py_ssize_t first = 0, count, k
        const uint32_t* four
    while first < numbers.shape[0]:
        count = min(numbers.shape[0] - first, <Py_ssize_t>MOST_FOUND)
        for k in range(count):
            four = &numbers[first + k, 0]
            nodes[k] = Quarters(below[four[0]], below[four[1]], below[four[2]], below[four[3]])
        find_all(store, nodes, <int>count, ids + first)
        first += count


cdef Root import_nodes(Store* store, nodes) except *:
    cdef:
        const uint16_t[:, ::1] rows = np.ascontiguousarray(nodes.leaves, np.uint16)
        const uint32_t[:, ::1] numbers
        Id[::1] ids = np.zeros(len(rows) + 1, np.uint32), below
    with nogil:
        import_leaves(store, rows, &ids[0] + 1)
    for level in nodes.levels:
        numbers = np.ascontiguousarray(level, np.uint32)
        below, ids = ids, np.zeros(len(numbers) + 1, np.uint32)
        with nogil:
            import_level(store, numbers, &below[0], &ids[0] + 1)
    return Root(ids[len(ids) - 1], LEAF_LEVEL + len(nodes.levels))
