"""These run where PyTorch is installed; no extra brings it in."""

import multiprocessing
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from boards import random_cells
from oracle import evolve

import lifestep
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


UNCHANGING = {
    "World": World,
    "no generations": lambda tensor: step(tensor, 0),
    "assignment": lambda tensor: World.empty((3, 3)).__setitem__(..., tensor),
    "density": lambda tensor: lifestep.soup((3, 3, 5, 5), tensor),
    "bad rule": lambda tensor: step(tensor, rule="B9"),
    "bad out": World([[1]]).to_numpy,
    "bad cell": step,
}


@pytest.mark.parametrize("name", UNCHANGING)
def test_a_call_that_reads_or_is_refused_leaves_no_mark(name):
    weights = torch.ones(3, 3, requires_grad=True)
    tensor = torch.full((3, 3), 2.0 if name == "bad cell" else 1.0)
    loss = (weights * tensor).sum()
    with pytest.raises(ValueError) if name.startswith("bad") else nullcontext():
        UNCHANGING[name](tensor)
    loss.backward()
    assert tensor.resize_(50, 50).shape == (50, 50)


def test_counts_and_indices_leave_no_mark():
    counts = torch.tensor([1, 0])
    step(np.zeros((2, 3, 3)), counts)
    world = World(np.eye(3))
    assert world[counts, counts].tolist() == world[counts][:, :2].sum(1).tolist() == [1, 1]
    assert counts.resize_(999).shape == (999,)


def test_a_callback_cannot_free_the_cells_being_stepped():
    tensor = torch.ones(30, 30)
    with pytest.raises(RuntimeError, match="not resizable"):
        step(tensor, 2, progress=lambda done: tensor.resize_(999, 999))
