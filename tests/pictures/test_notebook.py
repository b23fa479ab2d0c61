"""`show`, in a real kernel."""

import io
import re
import sys
from base64 import b64decode

import numpy as np
import pytest
from boards import GLIDER
from oracle import evolve
from PIL import Image, ImageSequence

import lifestep

nbclient = pytest.importorskip("nbclient", reason="needs the extra test-media")
nbformat = pytest.importorskip("nbformat")

CELLS = {
    "start": "import lifestep, numpy as np",
    "list": f"lifestep.show({GLIDER}, scale=2)",
    "world": f"world = lifestep.World({GLIDER}, edges='open')\n"
    "lifestep.show(world, 20, every=4, fps=25, scale=1)\n"
    "world.generation",
    "window": "lifestep.show(world, 1, scale=1, window=np.s_[1:4, 0:2])",
    "batch": "lifestep.show(lifestep.soup((2, 6, 7), rng=1), 3, scale=1)",
    "bare": "world",
    "long": "lifestep._files.animation._MOST_NOTEBOOK_BYTES = 10**5\n"
    "lifestep.show(world.copy(), 10**9, window=np.s_[0:9, 0:9])",
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS.values())))
    with pytest.MonkeyPatch.context() as patch:  # or a kernel of the user's own might be found
        for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
            patch.setenv(name, str(tmp_path_factory.mktemp("jupyter")))
        nbclient.execute(notebook, timeout=120, allow_errors=True)
    return {name: cell.outputs for name, cell in zip(CELLS, notebook.cells, strict=True)}


def frames(text):
    with Image.open(io.BytesIO(b64decode(text))) as image:
        return np.array([frame.convert("L") for frame in ImageSequence.Iterator(image)]) < 128


def film(output):
    found = re.fullmatch(r'<img src="data:image/gif;base64,(\S+)".*>', output.data["text/html"])
    played = frames(found[1])
    assert np.array_equal(frames(output.data["image/png"]), played[:1])
    return played


def test_no_generations_give_a_still(outputs):
    (output,) = outputs["list"]
    assert output.data.keys() == {"image/png", "text/plain"}
    assert np.array_equal(frames(output.data["image/png"]), [np.kron(GLIDER, np.ones((2, 2)))])
    assert output.data["text/plain"] == ".O.\n..O\nOOO"


def test_a_world_plays_and_is_left_as_it_was(outputs):
    shown, generation = outputs["world"]
    start = np.pad(GLIDER, (1, 6))
    assert np.array_equal(film(shown), [evolve(start, n) for n in range(0, 21, 4)])
    assert generation.data["text/plain"] == "0"
    assert film(*outputs["window"])[1].tolist() == [[1, 0], [0, 1], [0, 1]]
    assert frames(outputs["bare"][0].data["image/png"]).shape == (1, 192, 192)


def test_a_batch_plays_side_by_side(outputs):
    expected = [evolve(lifestep.soup((2, 6, 7), rng=1), n) for n in range(4)]
    played = film(*outputs["batch"])
    assert np.array_equal(np.stack([played[..., :7], played[..., 8:]], 1), expected)


def test_a_film_too_long_for_a_notebook_is_refused(outputs):
    (error,) = outputs["long"]
    assert (error.ename, "too much for a notebook" in error.evalue) == ("ValueError", True)


def test_without_ipython(monkeypatch):
    monkeypatch.setitem(sys.modules, "IPython.display", None)
    with pytest.raises(ImportError, match="use print or animate"):
        lifestep.show(GLIDER)
