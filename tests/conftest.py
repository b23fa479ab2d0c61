import signal

import pytest
from hypothesis import HealthCheck, settings

import lifestep
from lifestep._step import general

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

# A timing can decide the engines' order, and each of pytest's workers must list the tests alike.
ENGINES = sorted(lifestep.engines())
PACKED = [name for name in ENGINES if name != "in-cell"]


@pytest.fixture(scope="session", params=ENGINES)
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
    """Offer nothing to an engine's `try_step`, as if it declined every call."""
    monkeypatch.setattr("lifestep._step.try_call", lambda *_: False)
    monkeypatch.setattr(general, "_offer_to_engine", lambda call: False)
