# The numbers that compiled code passes around. codes.py has those that Python needs too.

cpdef enum:
    # A rule has bit n set for birth on n neighbours, and bit SURVIVAL + n for survival.
    SURVIVAL = 9
    LIFE = 1 << 3 | 1 << SURVIVAL + 2 | 1 << SURVIVAL + 3

    # Edges: WRAP_ROWS joins the top to the bottom, and WRAP_COLUMNS the left to the right.
    DEAD_EDGES = 0
    WRAP_ROWS = 1
    WRAP_COLUMNS = 2
    WRAP = 3

    # Results. After any but OK, the board is untouched.
    OK = 0
    BAD_CELL = 1  # a cell is neither 0 nor 1
    BAD_ARGUMENT = 2
    NO_MEMORY = 3
