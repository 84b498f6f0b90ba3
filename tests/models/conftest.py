import pytest

from vnfake.training.experiment import Experiment


@pytest.fixture(scope="module")
def experiment(trained_once):
    return Experiment.of(trained_once)


@pytest.fixture(scope="module")
def nodes(experiment):
    return experiment.nodes()
