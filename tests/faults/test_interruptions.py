"""Every command that writes is killed, runs out of disk, and meets another command."""

import random

import pytest
from faults.project import CRAWL, EVALUATE, contents

KILLS = {
    "import new.jsonl": 14,
    "import --remove old.jsonl --drop-labels": 8,
    f"{CRAWL} 16": 8,
    "build-graph --refit --k 3 --seed 1": 8,
    "train --seed 1": 4,
    f"{EVALUATE} 3": 2,
    "label --from answers.csv --by Hoa": 12,
    "label --undo 2": 8,
    "label --to queue.xlsx": 4,
    "save-model shared-model": 6,
    "export release --format txt": 8,
    "export release --format xlsx": 4,
    "fakenewsnet import city": 8,
    "fakenewsnet train --model gcn --seed 1": 2,
    "fakenewsnet feedback n002 --label fake": 4,
}


def finished(run, folder, line):
    (ending,) = run(folder, line)
    assert ending.status == 0, ending.output
    return ending.seconds, contents(folder)


def assert_recovers(run, folder, line, before, after):
    """Each thing is as it was or as it will be, and the command run again finishes the job."""
    now = contents(folder)
    for name in now.keys() | before.keys():
        if name == "articles" and line.startswith("crawl"):  # it commits them one by one
            assert before[name] <= now[name] <= after[name]
        else:
            assert now.get(name) in (before.get(name), after.get(name)), name
    assert run(folder, "status")[0].status == 0
    if now != after:
        assert finished(run, folder, line)[1] == after


@pytest.mark.parametrize("line", KILLS)
def test_a_kill_at_any_moment_loses_nothing(run, original, copy, line):
    before, (seconds, after) = contents(original), finished(run, copy(), line)
    assert before != after
    draw = random.Random(line)
    for n in range(KILLS[line]):  # one moment from each stretch of the run
        folder = copy()
        run(folder, line, kill_after=seconds * (n + draw.random()) / KILLS[line])
        assert_recovers(run, folder, line, before, after)


@pytest.mark.parametrize("line", [*KILLS, "export release"])
def test_a_full_disk_is_named_and_loses_nothing(run, original, copy, line):
    before, (_, after) = contents(original), finished(run, copy(), line)
    for size in (1000, 33_000):  # SQLite needs 32 kB even to read
        folder = copy()
        (ending,) = run(folder, line, largest_file=size)
        if size == 1000 or ending.status:
            assert ending.explained and "disk space" in ending.output, ending.output
        assert not list(folder.rglob("*.draft"))
        assert_recovers(run, folder, line, before, after)


@pytest.mark.parametrize(
    "lines",
    [
        ("import new.jsonl", "import other.jsonl", "label --from answers.csv --by Hoa"),
        (f"{CRAWL} 16", "import new.jsonl", "fakenewsnet import city"),
        ("train --seed 1", "train --seed 1", "export release --format csv"),
        ("export release --format txt",) * 3,
        ("build-graph --refit --seed 1",) * 2,
        ("fakenewsnet feedback n002 --label fake", "fakenewsnet feedback n003 --label real"),
    ],
    ids=" & ".join,
)
def test_commands_at_once_do_what_they_do_in_turn(run, copy, lines):
    folder = copy()
    endings = run(folder, *lines)
    assert all(ending.status == 0 or ending.explained for ending in endings), endings
    together, folder = contents(folder), copy()
    for line in set(lines):
        _, in_turn = finished(run, folder, line)
    if "feedback" in lines[0]:  # the model's updates depend on their order
        assert together["flags"] == in_turn["flags"]
    else:
        assert together == in_turn


def test_articles_that_arrive_during_a_build_leave_the_graph_stale_or_whole(run, copy):
    folder = copy()
    endings = run(folder, "build-graph --refit", "import other.jsonl", "train")
    assert all(e.status == 0 or (e.explained and "build-graph" in e.output) for e in endings)
    (status,) = run(folder, "status --json")
    assert '"state": "stale"' in status.output or '"articles": 610, "k"' in status.output
