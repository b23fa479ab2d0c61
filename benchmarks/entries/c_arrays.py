"""rival.c on an array of uint8 or int64, built for this very CPU. It checks no cell."""

import subprocess
import sys
import sysconfig
import tempfile
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import numpy as np

FLAGS = ["-O3", "-march=native", "-shared", "-fPIC", f"-I{sysconfig.get_path('include')}"]
if sys.platform == "darwin":  # Its linker must be told that Python's symbols come at import.
    FLAGS += ["-undefined", "dynamic_lookup"]

with tempfile.TemporaryDirectory() as folder:
    built = Path(folder, "rival.so")
    subprocess.run(["cc", *FLAGS, Path(__file__).with_name("rival.c"), "-o", built], check=True)
    rival = module_from_spec(spec_from_file_location("rival", built))

prepare = np.copy
step = rival.c_array
