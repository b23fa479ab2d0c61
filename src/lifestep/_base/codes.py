"""Rules and edges as engines take them. codes.pxi has the same for compiled code."""

SURVIVAL = 9  # bit n is for birth on n neighbours, and bit SURVIVAL + n for survival
WRAP_ROWS, WRAP_COLUMNS = 1, 2
