"""These run where PyTorch is installed; no extra brings it in."""

import multiprocessing
from types import SimpleNamespace

import numpy as np
import pytest
from boards import random_cells
from oracle import evolve

from lifestep import World, step

torch = pytest.importorskip("torch", reason="needs PyTorch")


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "float32"])
def test_tensors_step_in_place(dtype):
    cells = random_cells((4, 1, 20, 30))
    tensor = torch.tensor(cells).to(getattr(torch, dtype))
    assert step(tensor, 3) is tensor
    assert np.array_equal(tensor, evolve(cells, 3))
    step(tensor[1, 0].T)
    assert np.array_equal(tensor[1], evolve(cells[1], 4))


def test_generations_and_output_may_be_tensors():
    cells = random_cells((2, 9, 9))
    tensor = step(torch.tensor(cells), torch.tensor([1, 2]))
    assert np.array_equal(tensor, [evolve(cells[0]), evolve(cells[1], 2)])
    assert torch.equal(World(tensor).to_numpy(torch.empty(2, 9, 9)), tensor.float())


def test_autograd_notices_that_a_saved_tensor_was_stepped():
    weights, board = torch.ones(3, 3, requires_grad=True), torch.ones(3, 3)
    loss = (weights * board).sum()
    step(board)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize(
    ("make", "error", "fix"),
    [
        (lambda: torch.zeros(3, 3, requires_grad=True), TypeError, r"board\.detach\(\)"),
        (lambda: torch.zeros(3, 3, device="meta"), TypeError, r"board\.cpu\(\)"),
        (lambda: SimpleNamespace(device=torch.device("cuda")), TypeError, r"cuda.*board\.cpu\(\)"),
        (lambda: torch.zeros(3, 3, dtype=torch.bfloat16), TypeError, "BFloat16"),
        (lambda: torch.zeros(1, 3).expand(3, 3), ValueError, "overlap"),
    ],
)
def test_errors_name_the_fix(make, error, fix):
    with pytest.raises(error, match=fix):
        step(make())


class LaterBoards:
    def __len__(self):
        return 4

    def __getitem__(self, seed):
        return step(torch.tensor(random_cells((600, 600), seed)), 100, workers=2)


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods()))
)
def test_data_loader_workers(method):
    expected = [LaterBoards()[seed] for seed in range(4)]
    loader = torch.utils.data.DataLoader(
        LaterBoards(), batch_size=None, num_workers=2, multiprocessing_context=method
    )
    assert all(torch.equal(*pair) for pair in zip(loader, expected, strict=True))
