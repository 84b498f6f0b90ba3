import json
import shutil
import socket
from dataclasses import replace
from importlib.util import find_spec

import pytest
from fakenewsnet import made_up

from vnfake.fakenewsnet import readers
from vnfake.fakenewsnet.importing import import_data
from vnfake.fakenewsnet.models.networks import RECIPES
from vnfake.fakenewsnet.readers.columns import TableOptions
from vnfake.fakenewsnet.readers.reporting import new_report, remarks
from vnfake.fakenewsnet.train import train
from vnfake.store import Workspace


@pytest.fixture(scope="session", autouse=True)
def no_download():
    """Point the UPFD download at a loopback port that we hold and that accepts nothing."""
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        patch.setenv("VNFAKE_UPFD_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        yield


def _shorten(patch):
    for name, recipe in RECIPES.items():
        patch.setitem(RECIPES, name, replace(recipe, most_members=1, epochs=8))


@pytest.fixture
def brief(monkeypatch):
    """One network and a few epochs, which is plenty for made-up data."""
    _shorten(monkeypatch)


@pytest.fixture
def fnn(cli):
    """Runs a ``fakenewsnet`` command with ``--json``, and returns its lines or its one object."""

    def run(command, *args):
        printed = cli("fakenewsnet", command, *args, "--json").stdout
        lines = [json.loads(line) for line in printed.splitlines()]
        return lines if command == "predict" else lines[0]

    return run


@pytest.fixture
def refused(cli):
    """Runs a command that must fail cleanly, and returns its message on one line."""
    return lambda *args, status=1: " ".join(cli("fakenewsnet", *args, status=status).stderr.split())


@pytest.fixture
def read():
    def run(*paths, feature=None, **options):
        report = new_report()
        return readers.read(paths, TableOptions(**options), report, feature), remarks(report)

    return run


@pytest.fixture(scope="session")
def _trained_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    news, shares = made_up.world(100)
    for item in news[:6]:
        item["label"] = ""
    workspace = Workspace(folder / "workspace")
    import_data(workspace, [str(made_up.tables(folder / "town", news, shares))])
    with pytest.MonkeyPatch.context() as patch:
        _shorten(patch)
        train(workspace)
    return folder


@pytest.fixture
def trained(_trained_once, workspace):
    """Fills the workspace with the set ``town`` and a model, and returns the tables' folder.

    Items n000 to n005 have no label.
    """
    shutil.copytree(_trained_once / "workspace", workspace.path)
    return _trained_once / "town"


@pytest.fixture
def morph():
    if not find_spec("morph_kgc"):
        pytest.skip("needs the rdf extra")
