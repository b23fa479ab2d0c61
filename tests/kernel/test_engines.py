import os
import subprocess
import sys

import pytest

import lifestep
from lifestep import _kernel

WIDTHS = {"scalar": 8, "sse2": 16, "neon": 16, "neon-sha3": 16, "avx2": 32, "avx512": 64}


def run_python(code, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "LIFESTEP_ENGINE"}
    return subprocess.run(
        [sys.executable, "-c", code],
        env=inherited | environment,
        capture_output=True,
        text=True,
        check=False,
    )


def test_every_engine_this_cpu_can_run_was_compiled():
    from lifestep._kernel import cpu

    assert set(lifestep.engines()) == {"scalar", "in-cell", "python", *cpu.instruction_sets()}


def test_the_default_is_the_widest_vector_engine():
    default = run_python("import lifestep; print(lifestep.engines()[0])").stdout.strip()
    assert WIDTHS[default] == max(WIDTHS.get(name, 0) for name in lifestep.engines())


def test_each_kernel_was_built_for_its_own_instruction_set(kernel):
    assert WIDTHS[kernel] == _kernel.load(kernel).VECTOR_BYTES


@pytest.mark.parametrize("name", ["python", "in-cell"])
def test_the_environment_picks_the_default(name):
    code = (
        "import lifestep as l; print(l.engines()[0], l.World([[1, 1], [1, 0]]).step().population)"
    )
    result = run_python(code, LIFESTEP_ENGINE=name)
    assert (result.stdout.split(), result.stderr) == ([name, "4"], "")


def test_an_unknown_engine_in_the_environment_is_an_error():
    result = run_python("import lifestep; lifestep.step([[1]])", LIFESTEP_ENGINE="turbo")
    assert "ValueError: LIFESTEP_ENGINE is 'turbo'" in result.stderr


def test_the_fallback_warns_once():
    code = """
import warnings, lifestep
warnings.simplefilter("always")
lifestep._kernel.find_spec = lambda name: name.endswith(".python")
print(lifestep.step([[1, 1], [1, 0]]), lifestep.World([[1]]).step().population, lifestep.engines())
"""
    result = run_python(code)
    assert result.stdout.strip() == "[[1, 1], [1, 1]] 0 ['python']"
    assert result.stderr.count("RuntimeWarning: lifestep was installed without") == 1
