"""Time and peak memory of the `fakenewsnet` commands, from a cold start, small and large.

python benchmarks/fakenewsnet_commands.py
"""

import json
import tempfile
from pathlib import Path

from common import DATA, step

SETS = ("politifact", "gossipcop")


def run(name, folder):
    def timed(command, *words):
        return step(folder, command, "fakenewsnet", *command.split(), *words)

    print(name)
    timed("import", DATA / "fakenewsnet" / name)
    timed("train")
    first = json.loads(timed("predict", DATA / "fakenewsnet" / name, "--json").splitlines()[0])
    timed("feedback", first["id"], "--label", "real" if first["p_fake"] > 0.5 else "fake")
    timed("compare --seeds 1", "--encoder", "none")
    timed("drift --seeds 1", "--encoder", "none")
    timed("export", folder / "graph.nt")


if __name__ == "__main__":
    for data in SETS:
        with tempfile.TemporaryDirectory() as scratch:
            run(data, Path(scratch))
