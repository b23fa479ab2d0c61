"""The sizes at which work is cut up or shared out. None of them changes a result."""

PIECE_CELLS = 1 << 19  # cells to take at a time
COPIED_CELLS = 1 << 18  # cells to take at a time if they must first be copied to bytes
STREAMED_BYTES = 300_000  # a larger packed board is streamed, so that a step needs under 1 MiB
SLICE_NODES = 1 << 16  # nodes to work out between chances for Ctrl-C
THREADED_CELLS = 1 << 22  # the fewest cells that are worth packing on several threads
SHARE_BYTES = 1 << 23  # the least of an array that is worth a thread for one generation
THREADED_BYTES = 1 << 21  # the least work that is worth a thread, as packed bytes times generations
