"""The check that runs the x86-64 Windows build: compiled by Zig, and run by Wine under QEMU."""

import shlex
import shutil
from pathlib import Path

from check_wheels_workshop import PROJECT, Word, Workshop, need, run, summary

PYTHON = "3.11"


def script(path: Path, command: list[Word], ending: str = "") -> Path:
    """A program that runs a command, with its own arguments before the ending."""
    path.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@" {ending}\n')
    path.chmod(0o755)
    return path


def unpack_wine(shop: Workshop) -> Path:
    """Debian's Wine for x86-64 with all that it needs, as the root of a file system."""
    apt, root = shop.directory(), shop.directory()
    for name in "lists", "archives":
        (apt / name / "partial").mkdir(parents=True)
    (apt / "status").touch()  # nothing counts as installed, so every library is fetched
    settings = ["APT::Architecture=amd64", "APT::Architectures=amd64", f"Dir::Cache={apt}"]
    settings += [f"Dir::State::lists={apt}/lists", f"Dir::State::status={apt}/status"]
    apt_get = [need("apt-get", "Debian 12"), *(f"--option={setting}" for setting in settings)]
    run(*apt_get, "update")
    run(*apt_get, "install", "--yes", "--download-only", "--no-install-recommends", "wine64")
    for package in apt.glob("archives/*.deb"):
        run("dpkg-deb", "--extract", package, root)
    linker = root / "lib64/ld-linux-x86-64.so.2"
    linker.unlink()  # it is an absolute link, which leads out of the root
    linker.symlink_to(f"../lib/x86_64-linux-gnu/{linker.name}")
    return root


def start_wine(shop: Workshop, libraries: Path) -> list[Word]:
    """The start of a command that runs a Windows program, which may use DLLs from `libraries`."""
    root, prefix = unpack_wine(shop), shop.directory()
    programs = root / "usr/lib/wine"
    qemu = [need("qemu-x86_64", "qemu-user"), "-L", root]
    # Wine starts every process through one of these two, so each gets its own QEMU.
    script(programs / "wineserver", [*qemu, programs / "wineserver64"])
    preloader = script(programs / "wine64-preloader", qemu)
    variables = {
        "PYTHONDONTWRITEBYTECODE": "",  # under emulation, compiling the imports takes seconds
        "WINEPREFIX": prefix,
        "WINEDEBUG": "-all",
        "WINEPATH": f"Z:{libraries};Z:{root}/usr/x86_64-w64-mingw32/lib",  # the second has zlib
        # The C runtime decides each errno, so it is Microsoft's own, which comes with Python.
        # The rest are turned off because they would wait at a window.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
    }
    assignments = [f"{name}={value}" for name, value in variables.items()]
    wine: list[Word] = ["env", *assignments, preloader, programs / "wine64"]
    run(*wine, "winecfg", "-v", "win10")
    # QEMU shows the unpacked root as /, so Wine cannot find its working directory on drive Z.
    (prefix / "dosdevices/d:").symlink_to(shop.scratch)
    return wine


def install_for_windows(shop: Workshop, prefix: Path) -> None:
    """Build the wheel for the Python at `prefix`, and install it with what its tests need."""
    digits = PYTHON.replace(".", "")
    zig = [shop.environment("ziglang"), "-m", "ziglang", "cc", "--target=x86_64-windows-gnu"]
    # Speed means nothing under emulation, so the last option is one that compiles sooner.
    compiler = script(shop.directory() / "cc", zig, "-O1")
    wheel, _ = shop.build(
        CC=compiler,
        CFLAGS=f"-DNDEBUG -DMS_WIN64 -fwrapv -I{prefix / 'include'}",
        LDSHARED=f"{compiler} -shared {prefix}/libs/python{digits}.lib",
        SETUPTOOLS_EXT_SUFFIX=f".cp{digits}-win_amd64.pyd",
        ZIG_GLOBAL_CACHE_DIR=shop.directory(),
        _PYTHON_HOST_PLATFORM="win-amd64",
    )
    packages = prefix / "Lib/site-packages"
    shutil.unpack_archive(wheel, packages, "zip")
    wanted = [name for name in PROJECT["project"]["dependencies"] if not name.startswith("numpy")]
    wanted += ["pytest", "hypothesis", "Pillow", "colorama"]
    options = ["--platform=win_amd64", f"--python-version={PYTHON}", "--only-binary=:all:"]
    shop.install(shop.tools, "--target", packages, *options, *wanted)


def windows(shop: Workshop) -> str:
    """Run the wheel test, and the tests of what Windows does differently."""
    prefix = shop.conda("windows", f"python={PYTHON}", "numpy")
    shutil.rmtree(prefix / "lib")  # micromamba puts pip there, and Wine would take it for Lib
    python = [*start_wine(shop, prefix / "Library/bin"), prefix / "python.exe"]
    install_for_windows(shop, prefix)
    options = ["-o", "addopts=", "tests/cli/test_windows.py"]
    differences = summary(run(*python, "-m", "pytest", *options, cwd=shop.source()))
    return f"wheel test: {shop.test_with(python)}; Windows' own: {differences}"
