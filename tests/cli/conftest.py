import io
import sys
from importlib.metadata import entry_points

import pytest

main = entry_points(group="console_scripts")["lifestep"].load()


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder; gives its status, output and messages."""
    monkeypatch.chdir(tmp_path)

    def cli(arguments, given=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
        return main(arguments.split()), *capsys.readouterr()

    return cli
