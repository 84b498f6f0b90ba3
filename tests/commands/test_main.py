"""What holds for the command line as a whole."""

import json
import subprocess
import sys
from pathlib import Path

import click
import pytest
from conftest import SAMPLE

from vnfake.commands import main

ROOT = Path(__file__).resolve().parents[2]


def commands(group=main):
    for command in group.commands.values():
        yield from commands(command) if isinstance(command, click.Group) else [command]


def test_every_help_has_an_example():
    assert [command.name for command in commands() if "Example" not in command.help] == []


def test_help_and_status_load_nothing_heavy(trained):
    script = (
        "import sys; from vnfake.commands import main\n"
        f"for words in (['--help'], ['--dir', {str(trained.path)!r}, 'status']):\n"
        "    main(words, standalone_mode=False)\n"
        "assert not {'numpy', 'torch', 'scrapy', 'rich'} & sys.modules.keys()"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_demo_runs_from_the_launcher_in_a_workspace_of_its_own(tmp_path):
    words = [sys.executable, ROOT / "cli.py", "demo", "--keep", "thử nghiệm"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert "model-written" in done.stdout and "16 articles" in done.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["thử nghiệm"]


def one_line(result):
    assert result.stdout == "" and len(result.stderr.splitlines()) == 1
    return result.stderr


def test_a_step_run_too_early_names_the_one_before(cli):
    for command in ("build-graph", "train", "predict", "evaluate", "audit"):
        assert "vnfake import" in one_line(cli(command, status=1))
    assert cli.json("status")["next"] == "vnfake import vfnd"
    assert not cli.workspace.path.exists()
    cli("import", SAMPLE)
    for command in ("train", "predict", "evaluate"):
        assert "vnfake build-graph" in one_line(cli(command, status=1))
    cli("build-graph")
    assert "vnfake train" in one_line(cli("predict", status=1))
    assert "Next       vnfake train" in cli("status").stdout


@pytest.mark.parametrize(
    "words",
    [
        "build-graph --k 0",
        "build-graph --k many",
        "train --labeled 0",
        "train --labeled 50",
        "train --labeled nan",
        "evaluate --k 3,0",
        "evaluate --model gcn,oracle",
    ],
)
def test_a_bad_call_names_its_option(cli, words):
    assert words.split()[1] in one_line(cli(*words.split(), status=2))


def test_one_class_only_is_explained(cli, tmp_path):
    lines = [
        line for line in SAMPLE.read_bytes().splitlines() if json.loads(line)["label"] != "real"
    ]
    (tmp_path / "fakes.jsonl").write_bytes(b"\n".join(lines))
    cli("import", tmp_path / "fakes.jsonl")
    cli("build-graph")
    for words in (["train"], ["train", "--labeled", 0.5]):
        assert "No real article" in one_line(cli(*words, status=1))


def test_a_model_that_calls_nothing_fake_says_to_read_its_auc(cli, trained, monkeypatch):
    monkeypatch.setattr("vnfake.models.gcn.platt_scaling", lambda *_: (1, -50))
    assert "read AUC" in cli("train", "--labeled", 0.5).stdout
    words = ["--k", 5, "--labeled", 0.5, "--seeds", 1]
    assert "read AUC" in cli("evaluate", "--model", "gcn", *words).stdout
    assert "read AUC" not in cli("evaluate", "--model", "svm,majority", *words).stdout


def test_train_reports_the_contracts_scores_and_draws_its_curves(cli, trained):
    report = cli.json("train", "--labeled", 0.5, "--model", "paper", "--name", "mine")
    assert list(report["test"]) == ["n", "accuracy", "precision", "recall", "f1", "macro_f1", "auc"]
    assert (report["test"]["n"], report["visible"], report["device"]) == (26, 42, "cpu")
    assert Path(report["curves"]).read_bytes().startswith(b"\x89PNG")
    assert "mine: test accuracy" in cli("status").stdout
    assert "cannot name a run" in cli("train", "--name", "../out", status=1).stderr


def test_a_damaged_run_or_cache_is_named(cli, trained):
    (trained.runs_folder / "gcn.npz").write_bytes(b"not a model")
    assert "gcn: damaged" in cli("status").stdout
    assert "is damaged" in one_line(cli("predict", status=1))
    trained.cache_file.write_bytes(b"not a database" * 100)
    assert "cache.sqlite" in one_line(cli("train", status=1))


def test_the_main_job_on_vfnd(cli, shared):
    cli("import", shared / "vfnd")
    assert cli.json("build-graph", "--k", 5)["articles"] == 274
    result = cli("train", "--labeled", 0.5)
    assert "on 136 checked labels" in result.stdout and "The source alone" in result.stdout
    assert cli.json("status")["runs"][0]["test"]["accuracy"] > 0.8
    assert len(cli.json_lines("predict")) == 2
