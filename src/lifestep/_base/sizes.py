"""The sizes at which work is cut up or shared out. None of them changes a result."""

PIECE_CELLS = 1 << 19  # cells taken at a time
COPIED_CELLS = 1 << 18  # the same, where they must first be copied to bytes
STREAMED_BYTES = 300_000  # two such buffers and a piece of bytes stay under 1 MiB
SLICE_NODES = 1 << 16  # nodes to work out between chances for Ctrl-C
THREADED_CELLS = 1 << 22  # fewer are packed sooner than a thread can start
SHARE_BYTES = 1 << 23  # of a caller's array, that are worth a thread for one generation
THREADED_BYTES = 1 << 21  # packed bytes to step that are worth waking a thread for
