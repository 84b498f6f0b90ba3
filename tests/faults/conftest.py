import multiprocessing
import shutil
from concurrent.futures import ProcessPoolExecutor

import pytest
from conftest import serving
from crawl.mimic import VnExpress
from faults import apart, project


@pytest.fixture(scope="session")
def address():
    site = VnExpress()
    with serving(site.handler()) as site.address:
        yield site.address


@pytest.fixture(scope="session")
def run(address):
    """``run(folder, *lines, **limits)`` gives each command's ``Ending``; see ``apart.run``."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), apart.warm_up) as warm:

        def submit(folder, *lines, **limits):
            lines = [line.format(address=address) for line in lines]
            return warm.submit(apart.run, folder, lines, **limits).result()

        yield submit


@pytest.fixture(scope="session")
def original(tmp_path_factory, address):
    """Do not write to it."""
    folder = tmp_path_factory.mktemp("project")
    project.make(folder, address)
    return folder


@pytest.fixture
def copy(original, tmp_path):
    """Makes a fresh copy of the project, always in the same place."""

    def make():
        shutil.rmtree(tmp_path / "dự án", ignore_errors=True)
        return shutil.copytree(original, tmp_path / "dự án")

    return make
