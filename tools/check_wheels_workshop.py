"""What the checks in check_wheels.py work with: commands, Pythons, environments and builds."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
CIBUILDWHEEL = PROJECT["tool"]["cibuildwheel"]
HOST = platform.machine()
CONDA_PLATFORMS = {"x86_64": "linux-64", "aarch64": "linux-aarch64", "windows": "win-64"}
# These would let the caller's shell change what is built or imported.
_UNSET = ("LIFESTEP_", "CIBW_", "CIBUILDWHEEL", "PYTHONPATH", "PYTHONOPTIMIZE", "CFLAGS")
_LONGEST_COMMAND = 420  # seconds; a hang must be a failure
_PRINT_TAG = "import sys; print('cp%d%d' % sys.version_info[:2] + sys.abiflags)"

Word = str | Path


class CheckError(Exception):
    """A check failed, or lacks something that it needs."""


def expect(found: object, wanted: object, what: str) -> None:
    if found != wanted:
        raise CheckError(f"{what}: expected {wanted!r}, found {found!r}")


def expect_text(text: str, output: str) -> None:
    if text not in output:
        raise CheckError(f"expected {text!r} in:\n{output[-3000:]}")


def need(program: str, package: str) -> str:
    if not shutil.which(program):
        raise CheckError(f"needs {program} on PATH; it comes with {package}")
    return program


def only(directory: Path, pattern: str) -> Path:
    found = list(directory.glob(pattern))
    expect(len(found), 1, f"files matching {directory / pattern}")
    return found[0]


def run(*command: Word, cwd: Path | None = None, fails: bool = False, **variables: Word) -> str:
    """The output of a command that must succeed, or with `fails` must not."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(_UNSET)}
    result = subprocess.run(
        command,
        cwd=cwd,
        env=inherited | {name: str(value) for name, value in variables.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
        timeout=_LONGEST_COMMAND,
    )
    if bool(result.returncode) != fails:
        words = shlex.join(map(str, command))
        raise CheckError(f"exit status {result.returncode} from {words}\n{result.stdout[-6000:]}")
    return result.stdout.strip()


def emulator(architecture: str) -> list[Word]:
    """The start of a command that runs a program of another architecture."""
    libraries = run(cross_compiler(architecture), "-print-file-name=libc.so.6")
    return [need(f"qemu-{architecture}", "qemu-user"), "-L", Path(libraries).resolve().parents[1]]


def cross_compiler(architecture: str) -> str:
    debian = architecture.replace("_", "-")
    return need(f"{architecture}-linux-gnu-gcc", f"gcc-{debian}-linux-gnu")


class Workshop:
    """Everything is made under `scratch`, and what several checks use is made once."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch

    def directory(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def environment(self, *requirements: Word, python: Word = sys.executable) -> Path:
        """The Python of a new virtual environment."""
        prefix = self.directory()
        run(python, "-m", "venv", "--without-pip", prefix)
        self.install(prefix / "bin/python", *requirements)
        return prefix / "bin/python"

    def install(self, python: Path, *arguments: Word, **variables: Word) -> str:
        if not arguments:
            return ""
        pip = [self.tools, "-m", "pip", "--python", python]
        return run(*pip, "install", "--no-compile", *arguments, **variables)

    def conda(self, architecture: str, *packages: str) -> Path:
        prefix = self.directory() / "conda"
        options = ["--yes", "--prefix", prefix, "--platform", CONDA_PLATFORMS[architecture]]
        channel = ["--override-channels", "--channel", "conda-forge"]
        run(need("micromamba", "conda-forge"), "create", *options, *channel, *packages)
        return prefix

    def python(self, tag: str) -> Path:
        """The interpreter for a tag such as cp314t, from PATH or else from conda-forge."""
        version = f"3.{tag[3:].rstrip('t')}"
        if found := shutil.which(f"python3.{tag[3:]}"):
            try:
                expect(run(found, "-c", _PRINT_TAG), tag, found)
                return Path(found)
            except CheckError:
                pass  # a version manager's shim for a Python that is not active
        python = self.conda(HOST, f"python={version}", f"python_abi=*=*_{tag}") / "bin/python"
        expect(run(python, "-c", _PRINT_TAG), tag, "conda-forge's Python")
        return python

    @cached_property
    def tools(self) -> Path:
        """A Python with the packaging tools and the build's requirements."""
        prefix = self.directory()
        run(sys.executable, "-m", "venv", prefix)
        # A pip older than free threading cannot install for such a Python.
        tools = ["pip>=25", "build", "auditwheel>=6.8", "cibuildwheel~=4.4.0"]
        run(prefix / "bin/pip", "install", *tools, *PROJECT["build-system"]["requires"])
        return prefix / "bin/python"

    @cached_property
    def sdist(self) -> Path:
        """Made from a copy, since setuptools trusts the file list of any earlier build."""
        source, output = self.directory(), self.directory()
        files = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
        for name in files.split("\0"):
            if (ROOT / name).is_file():
                (source / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(ROOT / name, source / name)
        run(self.tools, "-m", "build", "--sdist", "--outdir", output, source)
        return only(output, "*.tar.gz")

    def source(self) -> Path:
        """A newly unpacked sdist."""
        directory = self.directory()
        with tarfile.open(self.sdist) as archive:
            archive.extractall(directory, filter="data")
        return only(directory, "*")

    def build(self, python: Path | None = None, **variables: Word) -> tuple[Path, str]:
        """A wheel made from the sdist as cibuildwheel makes it, and the build's output."""
        output = self.directory()
        front_end = [self.tools, "-m", "build", "--no-isolation"]
        if python:
            front_end = [self.environment("build", python=python), "-m", "build"]
        variables = {"CIBUILDWHEEL": "1"} | variables
        log = run(*front_end, "--wheel", "--outdir", output, self.source(), **variables)
        return only(output, "*.whl"), log

    @cached_property
    def wheel(self) -> Path:
        """For the Python that runs this script."""
        return self.build()[0]

    def test(self, python: Path, *options: str) -> str:
        """Run cibuildwheel's test step, as it does, and return pytest's summary."""
        self.install(python, *CIBUILDWHEEL["test-requires"])
        return self.test_with([python], *options)

    def test_with(self, python: list[Word], *options: str) -> str:
        source, directory = self.source(), self.directory()
        for name in CIBUILDWHEEL["test-sources"]:
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source / name, directory / name)
        _, *arguments = shlex.split(CIBUILDWHEEL["test-command"])
        return summary(run(*python, *arguments, *options, cwd=directory))

    def whole_suite(self, python: Path) -> str:
        """Run the sdist's tests on the installed package."""
        return summary(run(python, "-m", "pytest", cwd=self.source()))


def summary(pytest_output: str) -> str:
    return pytest_output.splitlines()[-1].strip("= ")
