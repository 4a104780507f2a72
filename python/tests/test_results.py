"""Results, their files, and stopping a run."""

import json
import math
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import CubicSpline

import mcsim as mc
from support import BACKEND, assert_near, run

LIMIT = 0.5


def capped(x):
    return min(x, 1e3 * LIMIT)


@mc.model
def shape(s, power=1.0, label="<b>$x$", bins=mc.Tally(u=np.linspace(0, 1, 5))):  # noqa: B008
    u = s.uniform()
    s.score(bins, u)
    return {"y": capped(u**power), "pair": [u, 2 * u], "rare": u < 1e-12}


GRID = shape.sweep(power=[1, 2, 3], label=["=a", "<b>$x$"])


def command(*words):
    return subprocess.run([sys.executable, "-m", "mcsim", *words], check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def results():
    return run(
        GRID,
        samples=1e5,
        quantiles=[0.25, 0.5],
        expected_shortfall=[0.9],
        differences=True,
        covariance=True,
        minimize="y",
    )


def assert_holds(ours, theirs, at):
    """Ours has arrays over the sweep where the JSON has a point's value."""
    first = theirs
    while isinstance(first, list) and first:
        first = first[0]
    if isinstance(first, dict):
        for key in first:
            picked = np.vectorize(lambda each, key=key: each[key], otypes=[object])(np.array(theirs, object))
            assert_holds(ours[key], picked.tolist(), at)
    else:
        np.testing.assert_array_equal(ours[at], np.array(theirs, float))


def test_results_have_the_jsons_names_and_values(results):
    results.save("shape.h5")
    shown = json.loads(command("show", "shape.h5", "--json"))
    assert results.shape == (3, 2) and list(results) == ["y", "rare", "bins", "pair"]
    assert (results.model, results.seed, results.warnings, results.best.point) == (
        "shape",
        1,
        shown["warnings"],
        shown["best"]["point"],
    )
    assert {"seeds", "samples", "notes"} <= set(dir(results)) and not hasattr(results, "points")
    for at, point in zip(np.ndindex(3, 2), shown["points"], strict=True):
        assert results.parameters["power"][at] == point["parameters"]["power"] and results.stop_reason[at] == "samples"
        assert_holds(results.covariance, point["covariance"], at)
        for name, fields in point["results"].items():
            assert list(results[name]) == list(fields) and results[name].doubts[at] == fields["doubts"]
            for field in fields.keys() - {"doubts", "element_doubts", "axes", "edges"}:
                assert_holds(results[name][field], fields[field], at)
    assert_near(results["y"], [[1 / 2], [1 / 3], [1 / 4]])
    assert results["y"].quantiles[1].value[1, 0] == pytest.approx(0.25, abs=0.01)


def test_xarray_and_pandas_have_them_too(results):
    data = results.to_xarray()
    assert data["y"].sel(power=2, label="=a") == results["y"].mean[1, 0]
    assert data["y_stderr"].sel(power=3, label="=a") == results["y"].stderr[2, 0]
    assert data["bins"].sel(power=1, label="=a", u=0.375) == results["bins"].mean[0, 0, 1]
    assert data["pair_quantiles"].sel(power=1, label="=a", index=1, quantile=0.5) == pytest.approx(1, abs=0.02)
    assert data["rare_doubts"].sel(power=1, label="=a") == "no_hits"
    table = results.to_pandas().query("output == 'y' and label == '=a'")
    assert table["power"].tolist() == [1, 2, 3] and table["mean"].tolist() == results["y"].mean[:, 0].tolist()
    points = run(shape.sweep([{"power": 1, "label": "a"}, {"power": 4, "label": "b"}])).to_xarray()
    assert points["y"].dims == ("point",) and points["power"].values.tolist() == [1, 4]


def test_a_name_that_is_taken_gets_an_underscore():
    @mc.model
    def fit(s, mean=0.0):
        return {"slope": s.normal(mean, 1), "slope_stderr": 5 + s.uniform(), "slope_doubts": s.uniform()}

    results = run(fit.sweep(mean=[0.1 + 0.2, 3]))
    data, table = results.to_xarray(), results.to_pandas().query("output == 'slope'")
    assert all(np.array_equal(data[name], output.mean) for name, output in results.items())
    assert np.array_equal(data["slope_stderr_"], results["slope"].stderr)
    assert table["mean_"].tolist() == [0.1 + 0.2, 3] and np.array_equal(table["mean"], results["slope"].mean)


def test_plots_show_the_means(results):
    lines = run(shape.sweep(power=[1, 2]), samples=1e4)
    drawn = lines["y"].plot(plt.subplots()[1])
    assert (
        drawn.lines[0].get_xydata().T.tolist() == [[1, 2], lines["y"].mean.tolist()] and drawn.get_xlabel() == "power"
    )
    assert (
        results["bins"].plot(plt.subplots()[1]).patches[0].get_data().values.tolist()
        == results["bins"].mean[0, 0].tolist()
    )
    assert "doubted" in results["rare"].plot(plt.subplots()[1]).get_title()
    density = run(shape, histogram=True, samples=1e5)["y"].plot(plt.subplots()[1]).patches[0].get_data()
    assert density.values @ np.diff(density.edges) == pytest.approx(1, abs=0.01)
    mesh = mc.load(Path(__file__).parents[2] / "configs/photon.toml")
    absorbed = next(each for each in run(mesh).values() if each.mean.ndim == 2)
    assert absorbed.plot(plt.subplots()[1]).collections[0].get_array().T.tolist() == absorbed.mean.tolist()
    for number in plt.get_fignums():
        plt.figure(number).canvas.draw()
    plt.close("all")


def test_doubts_are_warned_of_and_shown(results):
    with pytest.warns(mc.DoubtWarning, match="rare") as caught:
        shape.run(samples=1e4, backend=BACKEND)
    assert caught[0].filename == __file__
    page = results._repr_html_()
    assert "<td>no_hits</td>" in page and "&lt;b&gt;$x$" in page and "<b>" not in page
    assert f"<td>{results['y'].mean[0, 0]:.5f}</td>" in page
    assert results.warnings[0] in repr(results)


@pytest.mark.filterwarnings("ignore::mcsim.DoubtWarning")
def test_files_resume_and_merge_to_the_same_bits(monkeypatch):
    whole = run(GRID, samples=3e4)
    run(GRID, samples=1e4, file="part.h5")
    assert np.array_equal(run(GRID, samples=3e4, file="part.h5", resume=True)["y"].mean, whole["y"].mean)
    for shard in range(2):
        run(GRID, samples=3e4, file=f"{shard}.h5", shard=(shard, 2))
    command("merge", "0.h5", "1.h5", "-o", "both.h5")
    for merged in (mc.open("both.h5"), mc.merge(Path().glob("[01].h5"))):
        assert np.array_equal(merged["bins"].stderr, whole["bins"].stderr)
    # No sample shows this change, so only the text of the model can.
    monkeypatch.setattr(sys.modules[__name__], "LIMIT", 0.6)
    with pytest.raises(mc.InputError, match="source has changed"):
        run(GRID, samples=4e4, file="part.h5", resume=True)


class Terms:
    size = 1.0


def sized_by_a_file():
    return float(np.loadtxt("size.txt"))


def test_a_change_that_no_fixed_draw_shows_still_keeps_runs_apart(monkeypatch):
    @mc.model
    def rare(s, book=None, curve=None):
        return book["size"].sum() * float(curve(0.5)) * Terms.size * sized_by_a_file() * (s.normal() > 5)

    def given(size=1.0, height=1.0):
        book = pd.DataFrame({"name": ["a"], "size": [size]})
        return rare(book=book, curve=CubicSpline([0, 1, 2], [height, 0, 1]))

    def resumes(model):
        try:
            return run(model, file="rare.h5", resume=True).samples == 1000
        except mc.InputError as error:
            assert "cannot resume" in str(error)
            return False

    Path("size.txt").write_text("1")
    assert resumes(given()) and resumes(given())
    assert not resumes(given(size=2)) and not resumes(given(height=2))
    with monkeypatch.context() as patch:
        patch.setattr(Terms, "size", 2.0)
        assert not resumes(given())
    Path("size.txt").write_text("2")
    assert not resumes(given())


def test_the_command_line_resumes_what_python_began():
    Path("calls.toml").write_text(
        f'model = "european"\nparameters.strike = 90\nrun = {{ samples = 2e5, backend = "{BACKEND}" }}'
    )
    mc.load("european")(strike=90).run(samples=1e5, file="calls.h5", backend=BACKEND)
    resumed = json.loads(command("run", "calls.toml", "--resume", "--json"))["points"][0]
    assert resumed["results"]["price"]["mean"] == mc.load("calls.toml").run()["price"].mean
    assert mc.open("calls.h5").samples == 200_000


def test_every_released_file_opens():
    files = sorted(Path(__file__).parents[2].glob("tests/fixtures/*.h5"))
    opened = 0
    for file in files:
        shown = json.loads(command("show", str(file), "--json"))
        if "points" in shown:
            with (
                pytest.warns(mc.DoubtWarning)
                if [each for each in shown["warnings"] if "rounded" not in each]
                else open(os.devnull)
            ):
                results = mc.open(file)
            for name, fields in shown["points"][0]["results"].items():
                assert_holds(results[name].mean, fields["mean"], (0,) * len(results.shape))
            assert set(results) <= set(results.to_xarray()) and results._repr_html_() and len(results.to_pandas())
            opened += 1
    assert opened >= 3


def test_a_failed_write_keeps_the_results():
    os.mkdir("folder")

    def remove_folder(_):
        for file in Path("folder").glob("*"):
            file.unlink()
        Path("folder").rmdir()
        return False

    with pytest.raises(mc.SaveError) as caught:
        mc.load("pi").run(samples=1e15, file="folder/pi.h5", progress=remove_folder, backend=BACKEND)
    assert_near(next(iter(caught.value.results.values())), math.pi)


@pytest.fixture
def _hears_ctrl_c():
    """A shell's background job starts with SIGINT ignored, and these runs would then never end."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("_hears_ctrl_c")
def test_ctrl_c_keeps_what_was_done_and_other_threads_run_meanwhile(capsys):
    model, said = mc.model(lambda s: s.uniform()), []

    def interrupt_once_the_bar_shows():
        while "samples" not in "".join(said):
            time.sleep(0.05)
            said.append(capsys.readouterr().err)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt_once_the_bar_shows, daemon=True).start()
    with pytest.warns(RuntimeWarning, match="interrupted after"):
        results = model.run(samples=1e15, file="long.h5", progress=True, backend=BACKEND)
    assert results.stop_reason == "interrupted" and "%" in "".join(said)
    assert_near(results["value"], 0.5)
    assert mc.open("long.h5").samples == results.samples


@pytest.mark.usefixtures("_hears_ctrl_c")
def test_ctrl_c_gets_out_of_a_model_that_never_ends():
    Path("stuck.py").write_text("""
import mcsim as mc, os, signal, threading
@mc.model
def stuck(s, least=0.0):
    while s.uniform() > least:
        pass
    return s.uniform()
stuck(least=1).run(samples=1000, backend="cpu")
threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
stuck.run(backend="cpu", threads=1)
""")
    ended = subprocess.run([sys.executable, "stuck.py"], capture_output=True, text=True, timeout=60)
    assert ended.returncode == -signal.SIGINT and "KeyboardInterrupt" in ended.stderr


def test_the_seeding_lab_takes_numpys_generators_and_words():
    options = {"streams": 4096, "backend": BACKEND}
    for sound in (
        np.random.PCG64(1),
        np.random.default_rng(2),
        np.random.Philox,
        lambda k: np.random.MT19937(1000 + k),
    ):
        assert mc.test_seeding(sound, **options).passed
    overlapping = mc.test_seeding(lambda k: np.random.PCG64(1).advance(3 * k), **options)
    assert not overlapping.passed and "overlap" in [each.name for each in overlapping.tests if not each.passed]
    words = np.random.PCG64(3).random_raw((4096, 8))
    assert mc.test_seeding(words).passed and mc.test_seeding(words).draws == 16
    words[1::2] = words[::2] + 1
    assert not mc.test_seeding(words).passed and "not independent" in repr(mc.test_seeding(words))
    assert not mc.test_seeding(generator="xorwow", seeding="seed", streams=2**16, backend=BACKEND).passed
    with pytest.raises(mc.InputError, match="whole numbers"):
        mc.test_seeding(np.random.default_rng(1).random((64, 4)))
