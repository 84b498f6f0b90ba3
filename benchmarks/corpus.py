"""Time and peak memory of `vnfake import` and `vnfake export` on vietnews, and how they scale.

    python benchmarks/corpus.py            # 20,000 articles
    python benchmarks/corpus.py --times 10 # and then ten times as many

Each further copy of the set has its words in another order, so that no article repeats another.
"""

import argparse
import json
import lzma
import tempfile
from pathlib import Path

from common import VIETNEWS, measure


def enlarge(path: Path, times: int) -> None:
    with lzma.open(VIETNEWS) as lines, path.open("w", encoding="utf-8") as out:
        for row in map(json.loads, lines):
            words = row["text"].split(" ")
            for step in range(1, times + 1):
                text = " ".join(" ".join(words[start::step]) for start in range(step))
                copy = row | {"id": f"{row['id']}-{step}", "text": text}
                out.write(json.dumps(copy, ensure_ascii=False) + "\n")


def run(source: Path, folder: Path, articles: int) -> list[float]:
    seconds = []
    for words in (("import", source, "--segmented"), ("export", folder / "release")):
        took, busy, peak, _ = measure("--dir", folder / "workspace", *words)
        print(f"{words[0]} {articles:>9,} articles: {took:6.1f} s", end=" ")
        print(f"({busy:.1f} s of processor time), {peak:.0f} MB", flush=True)
        seconds.append(took)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=1, help="also run on this many copies")
    times = parser.parse_args().times
    with tempfile.TemporaryDirectory() as scratch:
        print("As shipped, compressed:")
        run(VIETNEWS, Path(scratch, "shipped"), 20_000)
        if times > 1:
            print("Uncompressed:")
            took = []
            for copies in (1, times):
                enlarge(source := Path(scratch, f"{copies}.jsonl"), copies)
                took.append(run(source, Path(scratch, str(copies)), 20_000 * copies))
            imports, exports = (large / small for small, large in zip(*took, strict=True))
            print(f"{times}x the articles: import takes {imports:.1f}x, export {exports:.1f}x")


if __name__ == "__main__":
    main()
