"""Result files open whole in xarray, through netCDF4 and through h5netcdf, with named dimensions and coordinates.

usage: xarray_test.py MCSIM
"""

import json
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path

import h5netcdf
import h5py
import netCDF4
import xarray

mcsim = sys.argv.pop(1)
tests = Path(__file__).resolve().parent
everything = """
[output]
quantiles = [0.1, 0.9]
expected_shortfall = [0.9]
shortest_interval = 0.9
histogram = true
covariance = true
keep_samples = 3
"""


class Opening(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def command(self, *words):
        ended = subprocess.run([mcsim, *words, "-o", "a.h5", "--json"], cwd=self.folder, capture_output=True, text=True)
        self.assertIn(ended.returncode, (0, 4), ended.stderr)
        return json.loads(ended.stdout)

    def run_config(self, config):
        (self.folder / "a.toml").write_text(config)
        return self.command("run", "a.toml")["points"]

    def trees(self):
        """The file by each engine, once each has been seen to hold every dataset, under dimensions with names."""
        path = self.folder / "a.h5"
        stored = {}

        def note(name, item):
            if isinstance(item, h5py.Dataset) and not item.attrs.get("NAME", b"").startswith(b"This is a netCDF"):
                stored[name] = item.shape

        with h5py.File(path) as file:
            file.visititems(note)
        with netCDF4.Dataset(path) as first, h5netcdf.File(path) as second:
            for name, shape in stored.items():
                self.assertEqual((first[name].shape, second[name].shape), (shape, shape), name)
        for engine in ("netcdf4", "h5netcdf"):
            with warnings.catch_warnings(action="error"), xarray.open_datatree(path, engine=engine) as tree:
                tree.load()
                for name, shape in stored.items():
                    self.assertEqual(tree[name].shape, shape, name)
                    self.assertNotIn("phony", str(tree[name].dims), name)
                yield tree

    def test_a_grid_of_tallies(self):
        points = self.run_config(
            "model = 'photon'\nrun.samples = 2000\nparameters = { depth_bins = 2, radius_bins = 4 }\n"
            "sweep = { n_above = [1, 1.2], 'layers[0].g' = [0, 0.5, 0.9] }" + everything + "differences = true"
        )
        results = points[5]["results"]
        at = {"n_above": 1.2, "layers[0].g": 0.9}
        for tree in self.trees():
            mean = tree["results/absorption/mean"]
            self.assertEqual(mean.dims, ("n_above", "layers[0].g", "depth", "radius"))
            self.assertEqual(mean.sel(at).sel(depth=0.75, radius=0.125), results["absorption"]["mean"][1][0])
            quantile = tree["results/reflectance/quantiles/value"].sel(at).sel(p=0.9)
            self.assertEqual(quantile, results["reflectance"]["quantiles"][1]["value"])
            self.assertEqual(tree["results/absorption/outside/mean"].dims[2:], ("axis", "side"))
        with xarray.open_dataset(self.folder / "a.h5", group="results/reflectance") as alone:
            self.assertEqual(alone["mean"].sel(at), results["reflectance"]["mean"])

    def test_a_list_of_points_with_arrays(self):
        points = self.run_config(
            "model = 'reactions'\nrun.samples = 500\n"
            "parameters = { species = { X = 0 }, constants = { k = 1 }, times = [1, 5],"
            " reactions = [{ equation = '-> X', propensity = 'k' }] }\n"
            "sweep.points = [{ 'constants.k' = 1, 'species.X' = 0 }, { 'constants.k' = 3, 'species.X' = 0 }]"
            + everything
        )
        for tree in self.trees():
            mean = tree["results/X/mean"]
            self.assertEqual(mean.dims, ("point", "time"))
            self.assertEqual(list(mean["constants.k"]), [1, 3])
            self.assertEqual(mean.sel(point=1, time=5), points[1]["results"]["X"]["mean"][1])

    def test_derivatives_indices_and_levels(self):
        asian = "model = 'asian'\nparameters.steps = 4\nrun.samples = 2e4\nsweep.spot = [90, 100]\n"
        price = self.run_config(asian + "derivatives = { parameters = ['rate', 'spot'], second = 'spot' }")[1][
            "results"
        ]["price"]
        for tree in self.trees():
            found = tree["results/price/derivatives/mean"].sel(spot=100)[1]
            self.assertEqual(found.parameter.astype(str), "spot")
            self.assertEqual(found, price["derivatives"]["spot"]["mean"])
        price = self.run_config(asian + "sensitivity = { outputs = 'price', groups = { a = 0, b = '1-' } }")[1][
            "results"
        ]["price"]
        for tree in self.trees():
            found = tree["results/price/sensitivity/total/mean"].sel(spot=100)[1]
            self.assertEqual(found.input.astype(str), "b")
            self.assertEqual(found, price["sensitivity"]["b"]["total"]["mean"])
        price = self.run_config(asian + "extrapolate.parameter = 'steps'")[1]["results"]["price"]
        for tree in self.trees():
            self.assertEqual(tree["results/price/levels/mean"].sel(spot=100)[2], price["levels"][2]["mean"])

    def test_names_that_the_format_uses_too(self):
        (self.folder / "m.hpp").write_bytes(
            b"""// Not UTF-8: \xb5
            struct Model {
              double mean = 0, time = 0, value = 0;
              std::string label;
              void describe(mc::Description& d) {
                d.parameter("mean", mean, "");
                d.parameter("time", time, "");
                d.parameter("value", value, "");
                d.parameter("label", label, "");
              }
              struct Sampler { MC_HD double operator()(auto& s) const { return s.uniform(); } };
              Sampler prepare(mc::Setup& setup) const {
                setup.tally("samples", "", mc::Axis::bins("time", 0, 1, 2), mc::Axis::bins("side", 0, 1, 3));
                setup.tally("text", "", mc::Axis::bins("mean", 0, 1, 1));
                return {};
              }
            };"""
        )
        self.run_config(
            "model = 'm.hpp'\nrun = { samples = 100, backend = 'cpu' }\n"
            "sweep = { mean = [1, 2], time = [3], value = [4], label = ['a', 'b'] }" + everything
        )
        for tree in self.trees():
            self.assertEqual(tree["results/samples/mean"].dims, ("mean_", "time_", "value_", "label", "time", "side_"))
        self.command("run", "a.toml", "--resume")

    def test_densities_derived_bins_and_the_best_point(self):
        points = self.run_config(
            "model = 'formula'\nrun.samples = 2000\nparameters.a = 1\nsweep.a = [2, 1]\n"
            "inputs.u = { distribution = 'uniform' }\nformulas = { y = 'a * u', z = 'u' }\n"
            "tallies.t = { value = 'y', bins = [0, 0.5, 2], density = true }\nderived.d = 't / sum(t)'"
            + everything
            + "spread_of = 'y'\nminimize = 'y'"
        )
        for tree in self.trees():
            self.assertEqual(tree["results/d/mean"].sel(a=1, y=0.25), points[1]["results"]["d"]["mean"][0])
            self.assertEqual(list(tree["results/t/bin_size"].sel(a=1)), [0.5, 1.5])
            self.assertEqual(list(tree["results/y/may_be_best"]), [0, 1])
            self.assertNotIn("quantiles", tree["results/z"])

    def test_a_mesh_of_three_axes(self):
        points = self.run_config(f"model = '{tests.parent}/configs/shield.hpp'\nrun.samples = 500")
        for tree in self.trees():
            mean = tree["results/flux/mean"].sel(x=0, y=2, depth=1.5)
            self.assertEqual(mean, points[0]["results"]["flux"]["mean"][4][5][1])

    def test_a_ladder_and_several_chains(self):
        couplings = [[0, 1, 1, -1], [1, 0, 1, 1], [1, 1, 0, 1], [-1, 1, 1, 0]]
        points = self.run_config(
            f"model = '{tests}/chains/spin_glass.hpp'\nparameters.couplings = {couplings}\n"
            "tempering.beta = [1, 0.5, 0.2]\nrun = { samples = 640, chains = 32, backend = 'cpu' }"
            + everything
            + "keep_chains = 2"
        )
        for tree in self.trees():
            self.assertEqual(tree["results/with_first/samples"].dims, ("beta", "other", "chain", "sample"))
            self.assertEqual(tree["results/levels/outside/mean"].dims, ("beta", "axis", "side"))
            self.assertEqual(tree["results/heat/mean"].sel(beta=0.5), points[0]["results"]["heat"]["mean"][1])
            self.assertEqual(list(tree["tempering/swap_rates"]), points[0]["swap_rates"])

    def test_runs_without_a_sweep_or_without_samples(self):
        for settings in ("run.samples = 1000", "run = { warmup = 1e9, time_limit = '1ms' }"):
            (point,) = self.run_config("model = 'ising'\nparameters.size = 4\n" + settings)
            for tree in self.trees():
                self.assertEqual(tree["samples"], point["samples"])

    def test_a_seeding_test(self):
        self.command("rng", "test", "--streams", "1024")
        for tree in self.trees():
            self.assertEqual(tree["p_value"].dims, ("seedings", "tests"))

    def test_a_released_file_once_it_is_merged(self):
        for name in ("chain", "formula", "sample", "walk"):
            points = self.command("merge", str(tests / f"fixtures/v1_{name}.h5"))["points"]
            for tree in self.trees():
                self.assertEqual(tree["samples"].values.flat[0], points[0]["samples"])


unittest.main()
