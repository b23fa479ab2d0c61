import io
import sys

import pytest

from lifestep._cli import main


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder; gives its status, output and messages."""
    monkeypatch.chdir(tmp_path)

    def cli(arguments, given=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
        return main(arguments.split()), *capsys.readouterr()

    return cli
