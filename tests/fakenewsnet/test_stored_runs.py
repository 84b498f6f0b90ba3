"""Runs that 0.1.0 stored give its scores. The archive is never edited or made again.

It holds a workspace with one run of each model, trained by 0.1.0 on ``made_up.world(40)``, and
that version's log-odds and predictions.
"""

import json
import tarfile
from pathlib import Path

import numpy as np
import pytest

from vnfake.fakenewsnet import runs
from vnfake.fakenewsnet.models.base import Runtime
from vnfake.fakenewsnet.storage import DatasetStore


@pytest.fixture
def answers(tmp_path):
    with tarfile.open(Path(__file__).with_name("runs-0.1.0.tar.xz")) as packed:
        packed.extractall(tmp_path, filter="data")
    return json.loads((tmp_path / "answers.json").read_bytes())


@pytest.mark.parametrize("model", ["gatv2", "paper", "gcn", "sage"])
def test_a_stored_run_gives_the_same_scores_and_attention(answers, fnn, workspace, model):
    store, then = DatasetStore.find(workspace), answers[model]
    detector, _ = runs.load(store.find_run(model), Runtime())
    assert detector.graph_.features_.phobert_newlines  # as 0.1.0 encoded profile text
    for part, log_odds in detector.log_odds(store.load())._asdict().items():
        np.testing.assert_allclose(log_odds, then["log_odds"][part], atol=1e-4, err_msg=part)

    ids = [one["id"] for one in then["predict"]]
    for new, old in zip(fnn("predict", "--run", model, *ids), then["predict"], strict=True):
        sharers = [pytest.approx(sharer, abs=2e-4) for sharer in old["sharers"]]
        assert new == old | {"p_fake": pytest.approx(old["p_fake"], abs=2e-4), "sharers": sharers}


@pytest.mark.usefixtures("morph")
def test_the_terms_of_a_stored_set_are_unknown_so_its_texts_are_withheld(answers, fnn, tmp_path):
    done = fnn("export", tmp_path / "graph.nt")
    assert (done["terms"], done["redactions"]["texts_withheld"]) == (None, 40)
    assert "the body of" not in Path(done["file"]).read_text()
