"""Rules and edges as engines take them. codes.pxd has the same for compiled code."""

SURVIVAL = 9  # in a mask, bit n is for birth on n neighbours, and bit SURVIVAL + n for survival
LIFE = 1 << 3 | 1 << SURVIVAL + 2 | 1 << SURVIVAL + 3
FIRST_TABLE = 1 << 2 * SURVIVAL  # past every mask
TABLE_BYTES = 64
WRAP_ROWS, WRAP_COLUMNS = 1, 2

# A B/S rule is a mask. Any other is its table, as the 64 bytes that `numpy.packbits` makes of it.
Code = int | bytes
# Rules that differ within a batch are two runs of bytes: a uint32 for each board, then tables.
# That number is a mask, or FIRST_TABLE + n for the nth table.
BatchCode = Code | tuple[bytes, bytes]
