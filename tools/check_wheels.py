#!/usr/bin/env python3
"""Prove as much of the wheel builds as one Linux machine can, without a container engine.

Runs on x86-64 or 64-bit Arm. Everything is built in a temporary directory from the files of this
checkout, and nothing is installed on the system. A check that lacks a program fails and names it.
docs/building.md lists the checks and what they need.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from check_wheels_windows import windows
from check_wheels_workshop import (
    CIBUILDWHEEL,
    HOST,
    PROJECT,
    ROOT,
    CheckError,
    Word,
    Workshop,
    cross_compiler,
    emulator,
    expect,
    expect_text,
    need,
    only,
    run,
)

FILES = ROOT / "tools/check_wheels_files"
ENGINES = ROOT / "src/lifestep/_kernel"
PYTHONS = ["cp311", "cp312", "cp313", "cp314", "cp314t", "cp315", "cp315t"]
PREFIXES = "tree_", "stepping_"  # of the modules that are built for each engine, beside its kernel
ALWAYS_BUILT = {
    *("scalar", "tree_scalar", "stepping_scalar", "in_cell", "cpu", "capi", "short_path"),
    *("grid", "gliders", "tiles", "cells", "quadtrees", "quick_proof", "_cython_shared"),
}
VECTOR_MODULES = {"x86_64": {"sse2", "avx2", "avx512"}, "aarch64": {"neon", "neon_sha3"}}
# QEMU's processors, and the vector engines that each must be offered.
PROCESSORS = {
    "x86_64": {
        "Haswell": {"avx2", "sse2"},
        "Nehalem": {"sse2"},
        "SandyBridge": {"sse2"},  # AVX without AVX2
        "Haswell,-xsave": {"sse2"},  # a system that does not save the wide registers
    },
    "aarch64": {"max": {"neon-sha3", "neon"}, "cortex-a53": {"neon"}},
}


def with_companions(engines: set[str]) -> set[str]:
    return {f"{prefix}{name}" for prefix in ("", *PREFIXES) for name in engines}


def compiled_modules(wheel: Path) -> set[str]:
    with zipfile.ZipFile(wheel) as archive:
        names = [Path(name).name for name in archive.namelist()]
    return {name.partition(".")[0] for name in names if name.endswith(".so")}


def expect_no_warnings(log: str) -> None:
    expect([line for line in log.splitlines() if ": warning:" in line], [], "compiler warnings")


def known_answers(shop: Workshop, python: Path) -> str:
    engine = run(python, FILES / "known_answers.py", cwd=shop.directory())
    if engine.replace("-", "_") not in VECTOR_MODULES[HOST]:
        raise CheckError(f"the default is not a vector engine: {engine}")
    return f"known answers on {engine}"


def identifiers(shop: Workshop) -> str:
    count = 0
    for system, architecture, platforms in [
        ("linux", "x86_64", ["manylinux_x86_64", "musllinux_x86_64"]),
        ("linux", "aarch64", ["manylinux_aarch64", "musllinux_aarch64"]),
        ("macos", "x86_64,arm64", ["macosx_x86_64", "macosx_arm64"]),
        ("windows", "AMD64,ARM64", ["win_amd64", "win_arm64"]),
    ]:
        options = ["--print-build-identifiers", "--platform", system]
        options += [] if architecture == HOST else ["--archs", architecture]
        found = run(shop.tools, "-m", "cibuildwheel", *options, shop.sdist).split()
        wanted = [f"{python}-{platform}" for python in PYTHONS for platform in platforms]
        expect(sorted(found), sorted(wanted), "build identifiers")
        count += len(found)
    return f"{count} wheels"


def workflows(shop: Workshop) -> str:
    files = sorted((ROOT / ".github/workflows").glob("*.yml"))
    linter: list[Word] = ["actionlint"]
    if not shutil.which("actionlint"):
        # The x86-64 build is the one that every mirror of conda-forge has.
        linter = [] if HOST == "x86_64" else emulator("x86_64")
        linter.append(shop.conda("x86_64", "actionlint") / "bin/actionlint")
    run(*linter, *files, cwd=ROOT)
    return f"actionlint passes {', '.join(file.name for file in files)}"


def contents(shop: Workshop) -> str:
    with tarfile.open(shop.sdist) as archive:
        in_sdist = {name.partition("/")[2] for name in archive.getnames()}
    with zipfile.ZipFile(shop.wheel) as archive:
        in_wheel = {name for name in archive.namelist() if ".dist-info/" not in name}
    folders = "src", "tests", "docs", "examples", "patterns", "benchmarks"
    tracked = run("git", "ls-files", *folders, cwd=ROOT)
    expect(set(tracked.splitlines()) - in_sdist, set(), "missing from the sdist")
    generated = {name for name in in_sdist if name.endswith(".c")} - set(tracked.splitlines())
    expect(generated, set(), "generated C in the sdist")
    shipped = {
        name.removeprefix("src/")
        for name in in_sdist
        if name.startswith("src/") and name.endswith((".py", ".pyi", ".pxd", "py.typed"))
    }
    expect(
        {name for name in in_wheel if not name.endswith(".so")} ^ shipped, set(), "wheel's files"
    )
    expect(
        compiled_modules(shop.wheel),
        ALWAYS_BUILT | with_companions(VECTOR_MODULES[HOST]),
        "compiled modules",
    )
    sizes = [f"{file.stat().st_size / 1e6:.1f} MB" for file in (shop.sdist, shop.wheel)]
    return "sdist {}, wheel {}".format(*sizes)


def platforms(shop: Workshop) -> str:
    """The modules and flags that setup.py chooses for machines that are not at hand."""
    source = shop.source()

    def plan(*arguments: str, **variables: str) -> dict[str, list[str]]:
        flags = json.loads(
            run(shop.tools, FILES / "plan_build.py", *arguments, cwd=source, **variables)
        )
        expect(ALWAYS_BUILT - set(flags), set(), f"missing on {arguments}")
        for name in set(flags) - ALWAYS_BUILT:
            if not name.startswith(PREFIXES):
                for module in with_companions({name}) - {name}:
                    expect(flags.pop(module), flags[name], f"the flags for {module}")
        expect({"-arch"} & set(flags["scalar"]), set(), f"scalar's flags on {arguments}")
        return {name: flags[name] for name in flags if name not in ALWAYS_BUILT}

    def architectures(platform: str, **variables: str) -> dict[str, str]:
        planned = plan(platform, **variables).items()
        return {name: flags[flags.index("-arch") + 1] for name, flags in planned}

    intel = dict.fromkeys(VECTOR_MODULES["x86_64"], "x86_64")
    arm = dict.fromkeys(VECTOR_MODULES["aarch64"], "arm64")
    universal = "macosx-10.13-universal2"
    expect(architectures(universal, ARCHFLAGS=""), intel | arm, universal)
    expect(architectures(universal, ARCHFLAGS="-arch x86_64"), intel, "Intel ARCHFLAGS")
    expect(architectures(universal, ARCHFLAGS="-arch arm64"), arm, "Arm ARCHFLAGS")
    expect(architectures("macosx-14.0-arm64", ARCHFLAGS=""), arm, "Apple silicon")
    msvc = {"sse2": ["/O2"], "avx2": ["/O2", "/arch:AVX2"], "avx512": ["/O2", "/arch:AVX512"]}
    expect(plan("win-amd64"), msvc, "Windows")
    expect(plan("win-arm64"), {"neon": ["/O2"]}, "Windows on Arm")
    for arguments in ["win32", "32"], ["linux-aarch64", "32"], ["linux-ppc64le"], ["linux-riscv64"]:
        expect(plan(*arguments), {}, f"vector engines on {arguments}")
    return "macOS, Windows, 32-bit and other architectures"


def headers(shop: Workshop) -> str:
    """The hand-written C as clang sees it on other systems, and the choice of x86 engines."""
    intel = {"SCALAR": [], "SSE2": [], "AVX2": ["-mavx2"], "AVX512": ["-mavx512f", "-mavx512bw"]}
    arm = {"SCALAR": [], "NEON": []}
    targets = {
        "x86_64-apple-macos10.13": intel,
        "arm64-apple-macos11": arm | {"NEON_SHA3": ["-march=armv8.2-a+sha3"]},
        "x86_64-pc-windows-msvc": intel,
        "aarch64-pc-windows-msvc": arm,
        "i686-pc-windows-msvc": {"SCALAR": ["-msse2"]},  # MSVC's default
    }
    directory = shop.directory()
    includes = [f'#include "{header}"\n' for header in sorted(ENGINES.rglob("*.h"))]
    (directory / "all.c").write_text("".join(includes) + "int f(void) { return cpu_features(); }\n")
    options = ["-c", "-ffreestanding", "-Wall", "-Werror", "-I", FILES / "freestanding", "all.c"]
    for target, engines in targets.items():
        for name, flags in engines.items():
            # MSVC declares every intrinsic whatever the flags; clang's imitation needs telling.
            xsave = ["-mxsave"] if target == "x86_64-pc-windows-msvc" else []
            choice = [f"--target={target}", f"-DLIFESTEP_{name}", *flags, *xsave]
            run(need("clang", "clang"), *choice, *options, cwd=directory)
    run("clang", "-I", ENGINES, "-o", directory / "x86_features", FILES / "x86_features.c")
    run(directory / "x86_features")
    return f"{len(targets)} targets"


def iso_c(shop: Workshop) -> str:
    """MSVC cannot be run here, so GCC is told to accept nothing beyond the standard."""
    # CPython's own slots hold functions as `void*`, and every compiler that builds it allows that.
    # Cython's table of names is longer than the standard's 4,095 characters, and MSVC takes 65,535.
    allowed = "ISO C forbids conversion of function pointer to object pointer type"
    linker = shop.directory() / "linker"  # with no objects to link, it makes an empty result
    linker.write_text('#!/bin/sh\nfor last; do :; done\ntouch "$last"')
    linker.chmod(0o755)
    for architecture in VECTOR_MODULES:
        compiler = "gcc" if architecture == HOST else cross_compiler(architecture)
        log = run(
            *(shop.tools, "setup.py", "build_ext"),
            cwd=shop.source(),
            CC=f"{compiler} -std=c11 -pedantic -Wvla -Wno-overlength-strings -fsyntax-only",
            LDSHARED=linker,
            LIFESTEP_REQUIRE_COMPILED="1",
            _PYTHON_HOST_PLATFORM=f"linux-{architecture}",
        )
        expect_text("-pedantic", log)
        expect_no_warnings("\n".join(line for line in log.splitlines() if allowed not in line))
    return "the generated C of every engine"


def release_path(tag: str, shop: Workshop) -> str:
    """From the sdist to a wheel, through auditwheel, to cibuildwheel's test command."""
    interpreter, repaired = shop.python(tag), shop.directory()
    wheel, log = shop.build(interpreter)
    expect_no_warnings(log)
    policy = f"manylinux_2_28_{HOST}"
    # The wheel links no library that would need copying in, so there is nothing to patch.
    options = ["--plat", policy, "--patcher", "none", "--wheel-dir", repaired]
    run(shop.tools, "-m", "auditwheel", "repair", *options, wheel)
    wheel = only(repaired, f"*-{tag}-*{policy}*.whl")
    python = shop.environment(wheel, python=interpreter)
    result = shop.test(python)
    if not tag.endswith("t"):
        return result
    expect_text("1 passed", shop.test(python, "-k", "gil_off"))
    shop.install(python, f"{wheel}[test]")
    return f"{result}; GIL off; whole suite: {shop.whole_suite(python)}"


def oldest_dependencies(shop: Workshop) -> str:
    pins = [requirement.replace(">=", "==") for requirement in PROJECT["project"]["dependencies"]]
    interpreter = shop.python(PYTHONS[0])
    wheel = shop.wheel if f"-{PYTHONS[0]}-" in shop.wheel.name else shop.build(interpreter)[0]
    python = shop.environment(f"{wheel}[test]", *pins, python=interpreter)
    return f"{', '.join(pins)}: {shop.whole_suite(python)}"


def emulated(architecture: str, shop: Workshop) -> str:
    """Build for an architecture, and test on processors with and without its extensions."""
    compiler = "gcc" if architecture == HOST else cross_compiler(architecture)
    qemu = [need(f"qemu-{HOST}", "qemu-user")] if architecture == HOST else emulator(architecture)
    prefix = shop.conda(architecture, "python", "python-gil", "numpy")
    python = prefix / "bin/python"
    code = "import sysconfig as s; print(s.get_config_var('EXT_SUFFIX'), s.get_path('platlib'))"
    suffix, packages = run(*qemu, python, "-c", code).split(maxsplit=1)
    wheel, log = shop.build(
        CC=compiler,
        LDSHARED=f"{compiler} -shared",
        CFLAGS=f"-Wall -DNDEBUG -fwrapv -I{only(prefix, 'include/python3*')}",
        SETUPTOOLS_EXT_SUFFIX=suffix,
        _PYTHON_HOST_PLATFORM=f"linux-{architecture}",
    )
    expect_no_warnings(log)
    shutil.unpack_archive(wheel, packages, "zip")
    shop.install(shop.tools, "--target", packages, "tqdm", *CIBUILDWHEEL["test-requires"])
    results, tested = [], []
    for processor, wanted in PROCESSORS[architecture].items():
        command = [*qemu, "-cpu", processor, python]
        # QEMU first warns of features that it lacks.
        output = run(*command, "-c", "import lifestep; print(*lifestep.engines())")
        offered = output.splitlines()[-1].split()
        expect(set(offered), wanted | {"scalar", "in-cell", "python"}, processor)
        results.append(f"{processor} picks {offered[0]}")
        if wanted not in tested:
            tested.append(wanted)
            results[-1] += f", {shop.test_with(command)}"
    return "; ".join(results)


def avx512(shop: Workshop) -> str:
    """QEMU has no AVX-512, so SIMDe's portable versions of its intrinsics stand in."""
    probe = ["-E", "-o", os.devnull, FILES / "simde/immintrin.h"]
    try:
        run(need("gcc", "gcc"), *probe)
    except CheckError as error:
        raise CheckError(f"needs SIMDe's headers; they come with libsimde-dev\n{error}") from None
    python = shop.environment(shop.wheel)
    packages = only(python.parents[1], "lib/python3*/site-packages")
    flags = f"-DNDEBUG -fwrapv -I{FILES / 'simde'}"
    build = [shop.tools, FILES / "build_avx512.py", packages]
    run(*build, cwd=shop.source(), CFLAGS=flags, LIFESTEP_REQUIRE_COMPILED="1")
    detection = only(packages, "lifestep/_kernel/cpu.*.so")
    detection.unlink()
    detection.with_name("cpu.py").write_text("def instruction_sets(): return ['avx512']\n")
    expect(run(python, FILES / "known_answers.py"), "avx512", "the default engine")
    return shop.test(python, "-k", "avx512 and not _kernel.cpu")  # That module was just replaced.


def clang(shop: Workshop) -> str:
    wheel, log = shop.build(CC=need("clang", "clang"), LDSHARED="clang -shared")
    expect_text("clang ", log)
    expect_no_warnings(log)
    return shop.test(shop.environment(wheel))


def old_compiler(shop: Workshop) -> str:
    """A compiler without the newest flags costs one engine, and nothing stale takes its place."""
    compiler = shop.directory() / "old-gcc"
    compiler.write_text('#!/bin/sh\ncase "$*" in *+sha3*|*-mavx512*) exit 1;; esac\nexec gcc "$@"')
    compiler.chmod(0o755)
    source, python = shop.source(), shop.environment()
    shutil.unpack_archive(shop.wheel, source / "src", "zip")  # an earlier build's binaries
    shutil.rmtree(only(source, "src/*.dist-info"))
    shop.install(python, "--editable", source, CC=compiler)
    built = {file.name.partition(".")[0] for file in source.glob("src/**/*.so")}
    expect(
        built,
        ALWAYS_BUILT | with_companions(VECTOR_MODULES[HOST] - {"neon_sha3", "avx512"}),
        "modules",
    )
    return known_answers(shop, python)


def no_compiler(shop: Workshop) -> str:
    source, python, missing = shop.source(), shop.environment(), shop.scratch / "no-such-compiler"
    shop.install(python, source, CC=missing)
    output = run(python, FILES / "known_answers.py")
    expect(output.splitlines()[-1], "python", "the default engine")
    expect(output.count("using the slow pure-Python fallback"), 1, "warnings")
    shop.install(python, *CIBUILDWHEEL["test-requires"])
    tests = ["-m", "pytest", "-o", "addopts=", "--noconftest", "tests/test_against_fallback.py"]
    # With the warning silenced, the missing modules alone must fail the test.
    output = run(python, *tests, cwd=source, fails=True, LIFESTEP_ENGINE="python")
    expect_text("::test_the_compiled_module_is_installed[_kernel.scalar]", output)
    for variable in "CIBUILDWHEEL", "LIFESTEP_REQUIRE_COMPILED":
        build = [shop.tools, "-m", "build", "--wheel", "--no-isolation", shop.source()]
        expect_text(missing.name, run(*build, fails=True, CC=missing, **{variable: "1"}))
    return "an install falls back and warns once; the wheel test and a wheel build fail"


def installs(shop: Workshop) -> str:
    """The git URL installs the last commit, without uncommitted changes."""
    url = f"git+{ROOT.as_uri()}@{run('git', 'rev-parse', 'HEAD', cwd=ROOT)}"
    return "; ".join(
        f"{name}: {known_answers(shop, shop.environment(requirement))}"
        for name, requirement in (("wheel", shop.wheel), ("git URL", url))
    )


CHECKS: dict[str, Callable[[Workshop], str]] = {
    "identifiers": identifiers,
    "workflows": workflows,
    "platforms": platforms,
    "headers": headers,
    "iso-c": iso_c,
    "contents": contents,
    "installs": installs,
    **{tag: partial(release_path, tag) for tag in PYTHONS},
    "oldest-dependencies": oldest_dependencies,
    "emulated": partial(emulated, "aarch64" if HOST == "x86_64" else "x86_64"),
    "older-cpus": partial(emulated, HOST),
    "avx512": avx512,
    "windows": windows,
    "clang": clang,
    "old-compiler": old_compiler,
    "no-compiler": no_compiler,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"checks: {', '.join(CHECKS)}")
    parser.add_argument("checks", nargs="*", metavar="CHECK", help="the default is all of them")
    parser.add_argument("--skip", nargs="+", default=[], metavar="CHECK", help="leave these out")
    arguments = parser.parse_args()
    if unknown := {*arguments.checks, *arguments.skip} - set(CHECKS):
        parser.error(f"no check is named {', '.join(sorted(unknown))}; see --help")
    if sys.platform != "linux" or HOST not in VECTOR_MODULES:
        parser.error("this needs Linux on x86-64 or 64-bit Arm")
    failed = []
    with tempfile.TemporaryDirectory(prefix="lifestep-wheels-") as scratch:
        shop = Workshop(Path(scratch))
        for name in arguments.checks or CHECKS:
            if name in arguments.skip:
                print(f"skip {name}", flush=True)
                continue
            start = time.monotonic()
            try:
                verdict, detail = "ok  ", CHECKS[name](shop)
            except (CheckError, subprocess.TimeoutExpired) as error:
                verdict, detail = "FAIL", str(error)
                failed.append(name)
            print(f"{verdict} {name} ({time.monotonic() - start:.0f} s): {detail}", flush=True)
    if failed:
        sys.exit(f"FAILED: {', '.join(failed)}")


if __name__ == "__main__":
    main()
