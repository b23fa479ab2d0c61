import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def test_the_package_description_has_no_link_that_leads_nowhere():
    for module in "setuptools", "Cython":
        pytest.importorskip(module, reason="needs the extra test-embedding")
    command = [sys.executable, "-X", "utf8", "setup.py", "--long-description"]
    text = subprocess.check_output(command, cwd=ROOT, encoding="utf-8")
    assert "API (`docs/api.md`)" in text
    assert re.findall(r"\]\((?!https://).*", text) == []
