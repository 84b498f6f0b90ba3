"""Time and peak memory of the commands on articles, from a cold start, and of the Python API.

    python benchmarks/commands.py                   # VFND, then 2,000 articles
    python benchmarks/commands.py 20000
    python benchmarks/commands.py 100000 --approx --main-only

A larger corpus is VFND with vietnews; past 20,000, vietnews's paragraphs are recombined.
"""

import argparse
import json
import random
import tempfile
import time
from functools import partial
from pathlib import Path

import common
from common import DATA, VIETNEWS, read_rows, write_rows

VFND_SIZE = 274
ADDED = 100


def articles(count):
    rows, rng = read_rows(VIETNEWS, count), random.Random(0)
    paragraphs = [[part for part in row["text"].split("\n") if part] for row in rows]
    yield from rows
    for n in range(len(rows), count):
        picked = rng.sample(paragraphs, 3)
        text = "\n".join(part for own in picked for part in rng.sample(own, -(-len(own) // 3)))
        yield {"id": f"mixed-{n}", "title": rng.choice(rows)["title"], "text": text}


def run(size, folder, options):
    step = partial(common.step, folder)
    approx = ["--approx"] if options.approx else []
    rows = list(articles(size - VFND_SIZE + ADDED))
    text = rows[-1]["text"].replace("_", " ")
    print(f"{size:,} articles")
    step("import vfnd", "import", DATA / "vfnd")
    if len(rows) > ADDED:
        step("import", "import", write_rows(folder / "a.jsonl", rows[:-ADDED]), "--segmented")
    built = json.loads(step("build-graph", "build-graph", "--json", *approx))
    if approx:
        print(f"  {'its sampled recall':28} {built['recall']:7.3f}")
    step("train --labeled 0.5", "train", "--labeled", 0.5)
    if options.main_only:
        return
    step("--help", "--help")
    step("status", "status")
    step("runs", "runs")
    step("lookup --text", "lookup", "--text", rows[0]["title"].replace("_", " "))
    step("predict", "predict")
    step("predict --text", "predict", "--text", text)
    time_api(folder / "workspace", [row["text"].replace("_", " ") for row in rows[-ADDED:]])
    step("score, on ReINTEL", "score", DATA / "reintel" / "public_train.csv")
    step("label --to", "label", "--to", folder / "queue.csv")
    step("audit", "audit")
    step("save-model", "save-model", folder / "model")
    step("export", "export", folder / "release")
    if size == VFND_SIZE:
        step("evaluate", "evaluate")
        step("train --model paper", "train", "--model", "paper")
        step("demo", "demo", "--keep", folder / "demo")
    step("import, 100 more", "import", write_rows(folder / "b.jsonl", rows[-ADDED:]), "--segmented")
    step("build-graph, 100 more", "build-graph", *approx)


def time_api(path, texts):
    from vnfake import api

    checker = api.Checker.of(api.Workspace(path))
    new = [api.Article(text=text) for text in texts]
    list(checker.check(new[:1]))
    for name, batches in (("alone", [[one] for one in new[:20]]), ("in a batch", [new])):
        started = time.perf_counter()
        count = sum(len(list(checker.check(batch))) for batch in batches)
        print(
            f"  {f'Checker.check, each {name}':28} {(time.perf_counter() - started) / count:7.3f} s"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[VFND_SIZE, 2000])
    parser.add_argument("--approx", action="store_true")
    parser.add_argument("--main-only", action="store_true", help="stop after train")
    arguments = parser.parse_args()
    for corpus_size in arguments.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            run(corpus_size, Path(scratch), arguments)
