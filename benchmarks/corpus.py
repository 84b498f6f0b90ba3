"""Time and peak memory of `vnfake import` and `vnfake export` on vietnews, and how they scale.

    python benchmarks/corpus.py            # 20,000 articles
    python benchmarks/corpus.py --times 10 # and then ten times as many

Each further copy of the set has every text's words shuffled, so that no article repeats another.
"""

import argparse
import json
import lzma
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

VIETNEWS = Path("../shared/data/vietnews/articles.jsonl.xz")


def measure(*words: str | Path) -> tuple[float, float]:
    """The seconds and the peak megabytes of one command."""
    started = time.perf_counter()
    child = subprocess.Popen([sys.executable, "-m", "vnfake", *words], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"vnfake {' '.join(map(str, words))} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def enlarge(path: Path, times: int) -> None:
    rng = random.Random(0)
    with lzma.open(path, "wt", encoding="utf-8", preset=0) as out:
        for copy in range(times):
            with lzma.open(VIETNEWS) as lines:
                for row in map(json.loads, lines):
                    words = row["text"].split(" ")
                    if copy:
                        rng.shuffle(words)
                    row |= {"id": f"{row['id']}-{copy}", "text": " ".join(words)}
                    out.write(json.dumps(row, ensure_ascii=False) + "\n")


def run(source: Path, folder: Path, articles: int) -> list[float]:
    seconds = []
    for words in (("import", source, "--segmented"), ("export", folder / "release")):
        took, peak = measure("--dir", folder / "workspace", *words)
        print(f"{words[0]} {articles:>9,} articles: {took:6.1f} s, {peak:5.0f} MB", flush=True)
        seconds.append(took)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=1, help="also run on this many copies")
    times = parser.parse_args().times
    with tempfile.TemporaryDirectory() as scratch:
        small = run(VIETNEWS, Path(scratch, "small"), 20_000)
        if times > 1:
            enlarge(source := Path(scratch, "large.jsonl.xz"), times)
            large = run(source, Path(scratch, "large"), 20_000 * times)
            print(f"{times}x the articles: import {large[0] / small[0]:.1f}x the time, ", end="")
            print(f"export {large[1] / small[1]:.1f}x")


if __name__ == "__main__":
    main()
