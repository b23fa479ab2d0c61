"""What only Windows does. There the tests meet the real thing, and elsewhere an imitation."""

import errno
import io
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from boards import GLIDER

import lifestep

IS_WINDOWS = sys.platform == "win32"
PRINTING = ["run glider", "run --soup 1 --size 999", "info", "census block --csv", "--help"]


@pytest.fixture
def hold(tmp_path, monkeypatch):
    """Makes a file and keeps it open, as another program might."""
    monkeypatch.chdir(tmp_path)
    held, replace = set(), os.replace

    def replace_as_windows_does(source, target):
        if os.path.basename(target) in held:
            raise PermissionError(errno.EACCES, "Access is denied", source, None, target)
        replace(source, target)

    def hold(name):
        Path(name).write_text("old")
        files.callback(os.close, os.open(name, os.O_RDONLY))
        held.add(name)

    if not IS_WINDOWS:
        monkeypatch.setattr(os, "replace", replace_as_windows_does)
    with ExitStack() as files:
        yield hold


@pytest.mark.parametrize("name", ["a.rle", "a.gif"])
def test_windows_names_the_file_that_is_held_open(hold, name):
    hold(name)
    with pytest.raises(PermissionError) as caught:
        lifestep.animate(name, GLIDER, 1) if name == "a.gif" else lifestep.write(name, GLIDER)
    assert (caught.value.filename, ".tmp" in str(caught.value)) == (name, False)
    assert (os.listdir(), Path(name).read_text()) == ([name], "old")


@pytest.mark.parametrize(
    ("option", "name"),
    [("-o", "a{}.rle"), ("-o", "a{}.cells.gz"), ("-o", "a{}.gif"), ("--populations", "a{}.csv")],
)
def test_windows_keeps_a_result_whose_file_is_held_open(cli, hold, option, name):
    asked, taken, kept, expected = map(name.format, ["", 1, 2, 3])
    hold(asked)
    Path(taken).write_text("old")
    assert cli(f"run glider -n 8 {option} {expected}")[0] == 0
    status, _, summary = cli(f"run glider -n 8 {option} {asked}")
    assert (status, f"; {asked} cannot be replaced" in summary) == (3, True)
    assert summary.endswith(f"; saved as {kept} instead\n")
    assert Path(kept).read_bytes() == Path(expected).read_bytes()
    assert (Path(asked).read_text(), Path(taken).read_text(), len(os.listdir())) == (
        "old",
        "old",
        4,
    )


@pytest.mark.parametrize("flags", [[], ["-u"]])
@pytest.mark.parametrize("arguments", PRINTING)
def test_windows_and_others_end_quietly_at_a_closed_pipe(arguments, flags):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, *flags, "-m", "lifestep", *arguments.split()]
    with open(writer, "wb") as pipe:
        done = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr) == (141, b"")


class Invalid(io.FileIO):
    def write(self, data):
        raise OSError(errno.EINVAL, "Invalid argument")


@pytest.mark.parametrize("arguments", PRINTING)
def test_windows_error_for_a_closed_pipe_is_quiet_only_from_a_pipe(cli, monkeypatch, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    for target, expected in (writer, (141, False)), ("file", (2, True)):
        with io.TextIOWrapper(Invalid(target, "w")) as output, monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", output)
            status, _, message = cli(arguments)
        assert (status, bool(message)) == expected
