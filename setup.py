"""Builds the kernel, the quadtree and the tiles once for each instruction set of the target.

A module is compiled only if something that it is made from has changed since the last build.

LIFESTEP_REQUIRE_COMPILED=1   a failed compile is fatal, as it always is under cibuildwheel
LIFESTEP_SANITIZE=1           bounds checks, AddressSanitizer and UndefinedBehaviorSanitizer
"""

import copy
import hashlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import Cython
from Cython.Build.Dependencies import DependencyTree
from Cython.Compiler.Main import CompilationOptions, Context
from setuptools import Extension, setup
from setuptools.command.build import build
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
    "wraparound=False,cdivision=True,freethreading_compatible=True,binding=False,auto_pickle=False"
)
# Cython's own support code, such as memoryviews, is compiled once into this module.
SHARED = "lifestep._cython_shared"
KEPT = Path("build", "compiled")  # each module's latest binary, named by its fingerprint


def vector_engines() -> list[str]:
    if sys.maxsize < 2**32:  # a 32-bit Python on 64-bit Linux reports the kernel's architecture
        return []
    target = (MACOS and os.environ.get("ARCHFLAGS")) or PLATFORM
    for alias, meaning in ("amd64", "x86_64"), ("aarch64", "arm64"), ("universal2", "x86_64 arm64"):
        target = target.replace(alias, meaning)
    names = [name for name, (architecture, *_) in VECTOR_ENGINES.items() if architecture in target]
    # cpu.h does not ask Windows about SHA3, so that engine could never be chosen there.
    return [name for name in names if not (name == "neon_sha3" and PLATFORM.startswith("win"))]


def extension(module: str, *sources: str) -> Extension:
    return Extension(
        f"lifestep.{module}",
        [f"src/lifestep/{source}" for source in sources],
        include_dirs=["src/lifestep/_kernel"],
        optional=not (REQUIRED or SANITIZE),
    )


def instruction_set(module: str) -> str:
    """The one that a module is built for."""
    for prefix in PER_ENGINE:
        module = module.removeprefix(f"lifestep.{prefix}")
    return module if module in ("scalar", *VECTOR_ENGINES) else "baseline"


def translate(module: str, sources: list[str]) -> str:
    """Run Cython, in a process of its own so that the engines are translated side by side."""
    # A short path: the object file's repeats it, and Windows allows 260 characters in all.
    target = Path("build", "cython", f"{module.rpartition('.')[2]}.c")
    target.parent.mkdir(parents=True, exist_ok=True)
    options = ["--directive", DIRECTIVES, "--include-dir", "src"]
    if module == SHARED:
        options += ["--generate-shared", target]
    else:
        options += ["--shared", SHARED, "--module-name", module, "--output-file", target, *sources]
    subprocess.run([sys.executable, "-m", "cython", *options], check=True)
    return str(target)


def project_files(tree: DependencyTree, source: str) -> list[str]:
    """A source with all that it includes or cimports from this project, C headers too."""
    files = {Path(file).resolve() for file in tree.all_dependencies(source)}
    for file in list(files):
        _, headers, _ = tree.cimports_externs_incdirs(str(file))
        files.update(file.parent / Path(header).name for header in headers)
    inside = Path("src").resolve()
    return sorted(str(file) for file in files if file.is_relative_to(inside) and file.exists())


class BuildAfresh(build):
    def run(self) -> None:
        """setuptools would leave the files of an earlier build in the wheel, even deleted ones."""
        for folder in Path(self.build_base).glob("lib.*"):
            shutil.rmtree(folder)
        super().run()


class BuildEngines(build_ext):
    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = self.parallel or os.cpu_count()

    def build_extensions(self) -> None:
        tree = DependencyTree(Context.from_options(CompilationOptions(include_path=["src"])))
        for ext in self.extensions:
            ext.depends = [file for source in ext.sources for file in project_files(tree, source)]
        self.toolchain = self.describe_toolchain()
        super().build_extensions()

    def describe_toolchain(self) -> str:
        """All that decides what a source is compiled into. MSVC takes its flags from CL."""
        facts = [sys.version, Cython.__version__, PLATFORM, DIRECTIVES, vars(self.compiler)]
        facts += [os.environ.get("CL"), os.environ.get("_CL_")]
        if command := getattr(self.compiler, "compiler_so", None):
            program = shutil.which(command[0])
            facts.append(program and os.stat(program).st_mtime)
        return repr(facts) + Path(__file__).read_text("utf-8")

    def build_extension(self, ext: Extension) -> None:
        """Contents decide what has changed. File times would not show a new flag or compiler."""
        ext = self.with_flags(ext)
        facts = [self.toolchain, ext.extra_compile_args, ext.extra_link_args]
        facts += [Path(file).read_bytes() for file in ext.depends]
        built = Path(self.get_ext_fullpath(ext.name))
        kept = KEPT / f"{built.name}.{hashlib.sha256(repr(facts).encode()).hexdigest()[:32]}"
        built.unlink(missing_ok=True)  # or a failed compile would leave the last binary in place
        if kept.exists():
            built.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(kept, built)
            return
        ext.sources = [translate(ext.name, ext.sources)]
        super().build_extension(ext)
        KEPT.mkdir(exist_ok=True)
        for earlier in KEPT.glob(f"{built.name}.*"):
            earlier.unlink()
        os.replace(shutil.copy(built, f"{kept}.part"), kept)

    def with_flags(self, ext: Extension) -> Extension:
        name = instruction_set(ext.name)
        architecture, flags, msvc_flags = VECTOR_ENGINES.get(name, (None, [], []))
        ext = copy.copy(ext)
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
        return ext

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
    cmdclass={"build": BuildAfresh, "build_ext": BuildEngines},
    ext_modules=[
        extension(SHARED.removeprefix("lifestep.")),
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
