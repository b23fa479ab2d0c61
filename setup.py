"""Builds the kernel, the quadtree and the tiles once for each instruction set of the target.

LIFESTEP_REQUIRE_COMPILED=1   a failed compile is fatal, as it always is under cibuildwheel
LIFESTEP_SANITIZE=1           bounds checks, AddressSanitizer and UndefinedBehaviorSanitizer
"""

import copy
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SANITIZE = os.environ.get("LIFESTEP_SANITIZE") == "1"
REQUIRED = "1" in (os.environ.get("LIFESTEP_REQUIRE_COMPILED"), os.environ.get("CIBUILDWHEEL"))
PLATFORM = sysconfig.get_platform()
MACOS = PLATFORM.startswith("macosx")

# Each vector engine's architecture, its flags for GCC and clang, and its flags for MSVC.
VECTOR_ENGINES = {
    "sse2": ("x86_64", [], []),
    "avx2": ("x86_64", ["-mavx2"], ["/arch:AVX2"]),
    "avx512": ("x86_64", ["-mavx512f", "-mavx512bw"], ["/arch:AVX512"]),
    "neon": ("arm64", [], []),
    "neon_sha3": ("arm64", ["-march=armv8.2-a+sha3"], []),
}
PER_ENGINE = {
    "_kernel.": "_kernel/packed/kernel.pyx",
    "_hashlife.tree_": "_hashlife/tree.pyx",
    "_tiles.stepping_": "_tiles/stepping.pyx",
}
TILE_MODULES = "grid", "gliders", "tiles", "cells", "quadtrees"
DIRECTIVES = (
    f"language_level=3,boundscheck={SANITIZE},initializedcheck={SANITIZE},"
    "wraparound=False,cdivision=True,freethreading_compatible=True"
)


def vector_engines() -> list[str]:
    if sys.maxsize < 2**32:  # a 32-bit Python on 64-bit Linux reports the kernel's architecture
        return []
    target = (MACOS and os.environ.get("ARCHFLAGS")) or PLATFORM
    for alias, meaning in ("amd64", "x86_64"), ("aarch64", "arm64"), ("universal2", "x86_64 arm64"):
        target = target.replace(alias, meaning)
    names = [name for name, (architecture, *_) in VECTOR_ENGINES.items() if architecture in target]
    # cpu.h does not ask Windows about SHA3, so that engine could never be chosen there.
    return [name for name in names if not (name == "neon_sha3" and PLATFORM.startswith("win"))]


def extension(module: str, source: str) -> Extension:
    source = f"src/lifestep/{source}"
    return Extension(
        f"lifestep.{module}",
        [source],
        include_dirs=[os.path.dirname(source), "src/lifestep/_kernel"],
        optional=not (REQUIRED or SANITIZE),
    )


def instruction_set(module: str) -> str:
    """The one that a module is built for."""
    for prefix in PER_ENGINE:
        module = module.removeprefix(f"lifestep.{prefix}")
    return module if module in ("scalar", *VECTOR_ENGINES) else "baseline"


def translate(module: str, source: str) -> str:
    """Run Cython, in a process of its own so that the engines are translated side by side."""
    # A short path: the object file's repeats it, and Windows allows 260 characters in all.
    target = Path("build", "checked" if SANITIZE else "cython", f"{module.rpartition('.')[2]}.c")
    target.parent.mkdir(parents=True, exist_ok=True)
    options = ["--module-name", module, "--directive", DIRECTIVES, "--output-file", target]
    options += ["--include-dir", "src"]
    subprocess.run([sys.executable, "-m", "cython", *options, source], check=True)
    return str(target)


class BuildEngines(build_ext):
    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = self.parallel or os.cpu_count()

    def build_extension(self, ext: Extension) -> None:
        # Without this, a failed compile would leave the last build's binary in the wheel.
        Path(self.get_ext_fullpath(ext.name)).unlink(missing_ok=True)
        name = instruction_set(ext.name)
        architecture, flags, msvc_flags = VECTOR_ENGINES.get(name, (None, [], []))
        ext = copy.copy(ext)
        ext.sources = [translate(ext.name, ext.sources[0])]
        ext.define_macros = [(f"LIFESTEP_{name.upper()}", None)]
        # In a universal build, each vector engine is compiled for its own architecture alone.
        ext.extra_link_args = ["-arch", architecture] if MACOS and architecture else []
        if self.compiler.compiler_type == "msvc":
            ext.extra_compile_args = ["/O2", *msvc_flags]
        elif SANITIZE:
            ext.extra_link_args += ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
            ext.extra_compile_args = ["-O1", "-g1", "-fno-wrapv", *ext.extra_link_args, *flags]
        else:  # CFLAGS would replace Python's own -O3
            ext.extra_compile_args = ["-O3", "-g0", *ext.extra_link_args, *flags]
        super().build_extension(ext)

    def copy_extensions_to_source(self) -> None:
        for ext in self.extensions:  # an editable install must not keep a stale binary either
            Path(self.get_ext_fullpath(ext.name)).unlink(missing_ok=True)
        super().copy_extensions_to_source()


def description() -> str:
    """The README for a package's page, where relative links lead nowhere. They become paths."""
    readme = Path(__file__).with_name("README.md").read_text("utf-8")
    readme = re.sub(r"!\[[^]]*\]\((?!https?:)[^)]*\)\s*", "", readme)
    return re.sub(r"\[([^][]+)\]\((?!https?:)([^)#]+)[^)]*\)", r"\1 (`\2`)", readme)


setup(
    long_description=description(),
    long_description_content_type="text/markdown",
    cmdclass={"build_ext": BuildEngines},
    ext_modules=[
        *(
            extension(f"{prefix}{name}", source)
            for prefix, source in PER_ENGINE.items()
            for name in ("scalar", *vector_engines())
        ),
        extension("_kernel.in_cell", "_kernel/in_cell.pyx"),
        extension("_step.short_path", "_step/short_path.pyx"),
        extension("_kernel.cpu", "_kernel/cpu.pyx"),
        *(extension(f"_tiles.{name}", f"_tiles/{name}.pyx") for name in TILE_MODULES),
        extension("_analysis.quick_proof", "_analysis/quick_proof.pyx"),
        extension("capi", "capi.pyx"),
    ],
)
