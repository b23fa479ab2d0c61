"""rival.c on a list of lists. Like lifestep, it checks every cell before it writes one."""

import runpy
from pathlib import Path

step = runpy.run_path(str(Path(__file__).with_name("c_arrays.py")))["rival"].c_lists
