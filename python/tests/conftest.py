import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ.setdefault("MCSIM_CACHE", str(tmp_path_factory.mktemp("cache")))
    os.environ["MPLBACKEND"] = "Agg"


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
