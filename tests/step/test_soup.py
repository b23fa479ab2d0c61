import numpy as np
import pytest

from lifestep import soup


@pytest.mark.parametrize("density", [0, 0.001, 0.37, 0.5, 0.999, 1])
def test_density(density):
    cells = soup((1500, 1500), density, rng=0)
    assert cells.dtype == np.uint8
    assert abs(cells.mean() - density) <= 4 * (density * (1 - density) / cells.size) ** 0.5


def test_a_density_for_each_board():
    means = soup((3, 500, 25, 25), [[0.1], [0.5], [0.9]], rng=0).mean(axis=(1, 2, 3))
    assert means == pytest.approx([0.1, 0.5, 0.9], abs=0.005)


def test_seeds():
    assert np.array_equal(soup((9, 9), rng=1), soup((9, 9), rng=np.random.default_rng(1)))
    assert not np.array_equal(soup((9, 9), rng=1), soup((9, 9), rng=2))


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (0, 2, 2)])
def test_empty_shapes(shape):
    assert soup(shape).shape == shape


@pytest.mark.parametrize(
    ("shape", "density", "error", "message"),
    [
        (5, 0.5, TypeError, "shape is 5"),
        ((5,), 0.5, ValueError, "rows, columns"),
        ((5, -1), 0.5, ValueError, "is -1"),
        ((5, 5), 37, ValueError, "density is 37"),
        ((5, 5), float("nan"), ValueError, "density is nan"),
        ((5, 5), "half", TypeError, "density is 'half'"),
        ((5, 5), [0.1, 0.2], ValueError, "a single board"),
    ],
)
def test_bad_arguments(shape, density, error, message):
    with pytest.raises(error, match=message):
        soup(shape, density)
