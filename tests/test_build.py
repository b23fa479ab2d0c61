"""A build compiles what has changed, and nothing else."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("Cython", reason="needs the extra test-embedding")
pytest.importorskip("setuptools", reason="needs the extra test-embedding")
ROOT = Path(__file__).parents[1]

# This runs setup.py with Cython and the compiler replaced, and prints what would be compiled.
BUILD = """
import os, runpy, sys
from unittest import mock
from setuptools.command.build_ext import build_ext

def compile(command, extension):
    path = command.get_ext_fullpath(extension.name)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    open(path, "w").close()
    os.write(1, f"compiled {extension.name.rpartition('.')[2]}\\n".encode())

sys.argv = ["setup.py", "--quiet", "build"]
with mock.patch.object(build_ext, "build_extension", compile), mock.patch("subprocess.run"):
    runpy.run_path("setup.py")
"""


@pytest.fixture
def build(tmp_path):
    shutil.copytree(ROOT / "src", tmp_path / "src", ignore=shutil.ignore_patterns("*.so", "*.pyd"))
    for name in "setup.py", "pyproject.toml", "README.md":
        shutil.copy(ROOT / name, tmp_path)

    def build(**variables):
        command = [sys.executable, "-c", BUILD]
        output = subprocess.check_output(
            command, cwd=tmp_path, env=os.environ | variables, text=True
        )
        return {line.split()[1] for line in output.splitlines() if line.startswith("compiled ")}

    return build


def test_an_edit_compiles_only_what_depends_on_it(build, tmp_path):
    def edit(name, comment):
        """The file keeps its time, as one that is unpacked from an archive may."""
        path = tmp_path / "src/lifestep" / name
        times = path.stat()
        path.write_text(path.read_text() + comment)
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
        return build()

    everything = build()
    kernels = {name.removeprefix("tree_") for name in everything if name.startswith("tree_")}
    steppings = {f"stepping_{name}" for name in kernels}
    assert build() == set()
    assert edit("capi.pyx", "# new\n") == {"capi"}
    assert edit("_kernel/cpu.h", "/* new */\n") == {"cpu"}
    assert edit("_kernel/lists.pxi", "# new\n") == {"short_path", *kernels}
    assert edit("_kernel/narrowing.pxd", "# new\n") == {"short_path", "in_cell", *kernels}
    by_header = edit("_kernel/vector.h", "/* new */\n")
    assert {"short_path", "in_cell", "tree_scalar", *kernels, *steppings} <= by_header
    assert "cpu" not in by_header


@pytest.mark.skipif(sys.platform == "win32", reason="MSVC takes neither CFLAGS nor sanitizers")
def test_a_new_flag_compiles_everything(build):
    everything = build(LIFESTEP_SANITIZE="0")
    assert build(LIFESTEP_SANITIZE="1") == everything
    assert build(LIFESTEP_SANITIZE="1", CFLAGS="-DNEW") == everything


def test_a_deleted_file_leaves_the_build(build, tmp_path):
    build()
    assert list(tmp_path.glob("build/lib.*/lifestep/__main__.py"))
    (tmp_path / "src/lifestep/__main__.py").unlink()
    build()
    assert not list(tmp_path.glob("build/lib.*/lifestep/__main__.py"))
    assert list(tmp_path.glob("build/lib.*/lifestep/_kernel/scalar.*"))
