"""The manual's Python runs as it stands, and so does its notebook."""

import re
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_a_pages_examples_run_without_a_doubt(page):
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    Path("page.py").write_text("\n".join(blocks))
    ran = subprocess.run([sys.executable, "page.py"], capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "") and "±" in ran.stdout


def test_the_notebook_shows_tables_charts_and_a_doubt(monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    notebook = nbformat.read(ROOT / "docs/tour.ipynb", as_version=4)
    nbclient.execute(notebook)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = [output.get("data", {}) for output in outputs]
    assert sum("image/png" in each for each in shown) == 2
    assert sum("<td>few_hits</td>" in each.get("text/html", "") for each in shown) == 1
    assert sum(output.get("text", "").count("DoubtWarning") for output in outputs) == 1
