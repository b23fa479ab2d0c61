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


cdef Root import_nodes(Store* store, nodes) except *:
    cdef:
        const uint16_t[:, ::1] rows = np.ascontiguousarray(nodes.leaves, np.uint16)
        const uint32_t[:, ::1] quarters
        Id[::1] ids = np.zeros(len(rows) + 1, np.uint32), below
        Py_ssize_t at
        Leaf leaf
    with nogil:
        for at in range(rows.shape[0]):
            memcpy(&leaf, &rows[at, 0], sizeof(Leaf))
            ids[at + 1] = leaf_of(store, &leaf)
    for array in nodes.levels:
        quarters = np.ascontiguousarray(array, np.uint32)
        below, ids = ids, np.zeros(len(quarters) + 1, np.uint32)
        with nogil:
            for at in range(quarters.shape[0]):
                ids[at + 1] = node_of(store, Quarters(
                    below[quarters[at, 0]], below[quarters[at, 1]],
                    below[quarters[at, 2]], below[quarters[at, 3]],
                ))
    return Root(ids[len(ids) - 1], LEAF_LEVEL + len(nodes.levels))
