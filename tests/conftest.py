import signal

import pytest
from hypothesis import HealthCheck, settings

import lifestep
from lifestep._step import contract

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A shell ignores Ctrl-C in its background jobs, and the tests that send one would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)

PACKED = [name for name in lifestep.engines() if name != "in-cell"]


@pytest.fixture(scope="session", params=lifestep.engines())
def engine(request):
    return request.param


@pytest.fixture(scope="session", params=PACKED)
def packed_engine(request):
    """Every engine that a World can use."""
    return request.param


@pytest.fixture(scope="session", params=[name for name in PACKED if name != "python"])
def kernel(request):
    """The compiled engines that skip and use threads."""
    return request.param


@pytest.fixture
def general_path(monkeypatch):
    """Have every engine decline its shortcut, as it does for long runs."""
    monkeypatch.setattr(contract, "_shortcut", lambda *_: (lambda *_: False, 0, 0))
