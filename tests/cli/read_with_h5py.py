"""Reads a photon sweep by docs/file-format.md alone, and compares it with the run's JSON."""

import json
import sys

import h5py

with open(sys.argv[2]) as text, h5py.File(sys.argv[1]) as file:
    points = json.load(text)["points"]
    assert file.attrs["format"] == b"mcsim" and file.attrs["format_version"] == 1
    assert 'model = "photon"' in file["config"].asstr()[0]
    assert list(file["outputs"].asstr()) == list(points[0]["results"])
    for i, point in enumerate(points):
        assert file["samples"][i] == point["samples"]
        for name, result in point["results"].items():
            for field in ("mean", "stderr", "mean_ci95"):
                assert file["results"][name][field][i].tolist() == result[field], (name, field)
        median = point["results"]["reflectance"]["quantiles"][0]["value"]
        assert file["results/reflectance/quantiles/value"][i, 0] == median

    tally = file["results/absorption"]
    edges = tally["edges/radius"][:]
    assert [list(dimension) for dimension in tally["mean"].dims] == [["n_above"], ["depth"], ["radius"]]
    assert tally["mean"].dims[0][0][:].tolist() == [1, 1.2]
    assert (tally["mean"].dims[2][0][:] == (edges[1:] + edges[:-1]) / 2).all()
    assert tally["outside/mean"].shape == (2, 2, 3)
