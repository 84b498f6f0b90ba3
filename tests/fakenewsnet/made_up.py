"""Made-up news and shares. Fake items spread in bursts, through accounts with few followers."""

import csv
from datetime import UTC, datetime

import numpy as np
import scipy.sparse as sp

WORDS = {
    "fake": ["shocking", "secret", "miracle", "banned", "exposed", "hoax"],
    "real": ["council", "budget", "report", "harvest", "bridge", "survey"],
}
FILLER = ["the", "town", "today", "people", "river", "market", "week", "north"]


def world(count=60, seed=0, years=(2018,), prefix="n"):
    """Rows of the two tables. Even items are fake."""
    rng = np.random.default_rng(seed)
    news, shares = [], []
    for n in range(count):
        label = "real" if n % 2 else "fake"
        title = " ".join([*rng.choice(WORDS[label], 2), *rng.choice(FILLER, 3), f"{prefix}{n}"])
        url = f"https://site{n % 5}.example/{n}"
        news.append({"id": f"{prefix}{n:03}", "title": title, "url": url, "label": label})
        time = int(datetime(years[n // 2 % len(years)], 3, 1, tzinfo=UTC).timestamp())
        time += int(rng.integers(10**7))
        for s in range(rng.integers(6, 12)):
            time += int(rng.exponential(30 if label == "fake" else 5000)) + 1
            shares.append(
                {
                    "news_id": news[-1]["id"],
                    "share_id": f"s{s}",
                    "time": time,
                    "parent_id": f"s{rng.integers(s)}" if s and rng.random() < 0.5 else "",
                    "user": f"user{rng.integers(200)}",
                    "followers": int(rng.lognormal(3 if label == "fake" else 6)),
                }
            )
    return news, shares


def table(path, rows, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list({key: 0 for row in rows for key in row}), **options)
        writer.writeheader()
        writer.writerows(rows)
    return path


def tables(folder, news, shares=()):
    table(folder / "news.csv", news)
    if shares:
        table(folder / "shares.csv", shares)
    return folder


def upfd(folder, graphs=12, features=("profile",)):
    """UPFD's raw files. Each graph is a root with two children, of which the first has one."""
    folder.mkdir(parents=True)
    labels = np.arange(graphs) % 2
    np.save(folder / "node_graph_id.npy", np.repeat(np.arange(graphs), 4))
    np.save(folder / "graph_labels.npy", labels.astype(float))
    edges = [(4 * g + a, 4 * g + b) for g in range(graphs) for a, b in ((0, 1), (0, 2), (1, 3))]
    (folder / "A.txt").write_text("".join(f"{a}, {b}\n" for a, b in edges))
    for side, rows in zip(("train", "val", "test"), np.split(np.arange(graphs), 3), strict=True):
        np.save(folder / f"{side}_idx.npy", rows)
    for feature in features:
        width = {"profile": 10, "spacy": 300, "bert": 768, "content": 310}[feature]
        x = np.random.default_rng(width).random((4 * graphs, width)) + np.repeat(labels, 4)[:, None]
        sp.save_npz(folder / f"new_{feature}_feature.npz", sp.csr_matrix(x))
    return folder
