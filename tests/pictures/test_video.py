import errno
import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from boards import GLIDER, random_cells
from oracle import evolve

import lifestep
from lifestep import World
from lifestep._files import animation

av = pytest.importorskip("av", reason="needs the extra test-media")


def played(data):
    with av.open(io.BytesIO(data)) as container:
        (video,) = container.streams.video
        frames = list(container.decode(video))
        assert (video.codec_context.name, video.codec_context.pix_fmt) == ("h264", "yuv420p")
    return np.array([frame.to_ndarray(format="gray") < 128 for frame in frames]), frames[-1].time


@pytest.mark.parametrize(("scale", "fps"), [(1, 240), (4, 12.5), (3, 0.01)])
def test_each_frame_plays_at_its_time(tmp_path, scale, fps):
    cells = random_cells((21, 34))
    world = World(cells, edges="wrap")
    lifestep.animate(tmp_path / "a.mp4", world, 21, every=2, fps=fps, scale=scale)
    frames, last = played((tmp_path / "a.mp4").read_bytes())
    expected = [evolve(cells, generation, edges="wrap") for generation in range(0, 21, 2)]
    enlarged = np.kron(expected, np.ones((scale, scale)))
    assert np.array_equal(frames, np.pad(enlarged, [(0, 0), (0, scale % 2), (0, 0)]))
    assert (last, world.generation) == (pytest.approx(10 / fps), 0)


def test_the_command_films_a_batch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("a.npy", cells := random_cells((2, 8, 9)))
    arguments = "run", "a.npy", "-n", "3", "--scale", "2", "-o", "a.MP4"
    subprocess.run([sys.executable, "-m", "lifestep", *arguments], check=True)
    frames, _ = played((tmp_path / "a.MP4").read_bytes())
    assert np.array_equal(frames[:, ::2, 20::2], [evolve(cells[1], n) for n in range(4)])


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_into_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "a.mp4")
    with ThreadPoolExecutor() as pool:
        data = pool.submit(pipe.read_bytes)
        lifestep.animate(pipe, GLIDER, 5)
    assert len(played(data.result())[0]) == 6
    assert b"moof" in data.result()  # This heads a fragment, which plays without seeking.


def test_a_failure_leaves_the_old_file(tmp_path, monkeypatch):
    (path := tmp_path / "a.mp4").write_text("old")
    with pytest.raises(ValueError, match="16,384 pixels a side"):
        lifestep.animate(path, np.ones((2, 20_000)), 1, scale=1)
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[video\]"'):
        lifestep.animate(path, GLIDER, 1)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "The disk is full")])
def test_what_stops_a_write_reaches_the_caller(monkeypatch, error):
    class FailingOnce(io.BytesIO):
        def write(self, data):
            self.write = super().write  # Later writes succeed, as they do after one Ctrl-C.
            raise error

    monkeypatch.setattr(animation, "replacing", lambda path: nullcontext(FailingOnce()))
    with pytest.raises(type(error)) as caught:
        lifestep.animate("a.mp4", GLIDER, 4)
    assert caught.value is error


def test_ctrl_c_among_the_frames_leaves_no_file(tmp_path, monkeypatch):
    class Interrupted:
        def from_ndarray(*arguments):
            raise KeyboardInterrupt

    monkeypatch.setattr(av, "VideoFrame", Interrupted)
    with pytest.raises(KeyboardInterrupt):
        lifestep.animate(tmp_path / "a.mp4", GLIDER, 9)
    assert list(tmp_path.iterdir()) == []


def test_the_encoder_keeps_no_frames_for_a_long_last_call(tmp_path, monkeypatch):
    packets, real_open = [], av.open

    @contextmanager
    def counting(*arguments, **options):
        with real_open(*arguments, **options) as container:
            yield SimpleNamespace(add_stream=container.add_stream, mux=packets.append)
            container.mux([packet for some in packets for packet in some])

    monkeypatch.setattr(av, "open", counting)
    lifestep.animate(tmp_path / "a.mp4", GLIDER, 4)
    assert list(map(len, packets)) == [1] * 5 + [0]
