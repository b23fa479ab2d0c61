"""Rules and edges as engines take them. codes.pxi has the same for compiled code."""

SURVIVAL = 9  # in a mask, bit n is for birth on n neighbours, and bit SURVIVAL + n for survival
LIFE = 1 << 3 | 1 << SURVIVAL + 2 | 1 << SURVIVAL + 3
WRAP_ROWS, WRAP_COLUMNS = 1, 2

# A B/S rule is a mask. Any other is its table, as the 64 bytes that `numpy.packbits` makes of it.
Code = int | bytes
