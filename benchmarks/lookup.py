"""How well and how quickly `vnfake lookup` finds ViFactCheck's articles among vietnews.

python benchmarks/lookup.py                 # the dev claims, beside bm25s
python benchmarks/lookup.py --split train   # the claims that the settings were chosen on
python benchmarks/lookup.py --times 10      # speed alone, with vietnews ten times over
"""

import argparse
import csv
import lzma
import random
import shutil
import statistics
import time
from pathlib import Path

from common import DATA, SCRATCH, VIETNEWS, measure, read_rows, write_rows

from vnfake.ingest.sources import ImportOptions, import_sources
from vnfake.lookup.search import open_searcher
from vnfake.store import Article, Workspace
from vnfake.store.search_index import update_index
from vnfake.text import terms
from vnfake.text.language import without_diacritics

FRAGMENT_SYLLABLES = 12
EVIDENCE_HELD = 0.5  # of the marked evidence's syllable pairs, which is often spliced from afar
SWAPPED = 0.1  # of the words of each further copy of vietnews, so that it brings new pairs
DEBUNKS = DATA / "debunks" / "tingia.csv.xz"


def read_claims(split: str) -> list[dict]:
    with lzma.open(DATA / "vifactcheck" / "claims.csv.xz", "rt", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == split]
    return [row for row in rows if row["finding"] in ("supported", "refuted")]


def fragment(claim: str, rng: random.Random) -> str:
    syllables = without_diacritics(claim).split()
    start = rng.randrange(max(1, len(syllables) - FRAGMENT_SYLLABLES + 1))
    return " ".join(syllables[start : start + FRAGMENT_SYLLABLES])


def more_vietnews(times: int) -> Path:
    rng, rows = random.Random(0), read_rows(VIETNEWS)

    def altered(text: str) -> str:
        words = text.split(" ")
        for n in rng.sample(range(len(words)), int(SWAPPED * len(words))):
            words[n] = rng.choice(words)
        return " ".join(words)

    copies = (
        {"title": row["title"], "text": altered(row["text"]) if copy else row["text"]}
        for copy in range(times)
        for row in rows
    )
    return write_rows(SCRATCH / "vietnews-more.jsonl", copies)


def build(times: int) -> Workspace:
    """Import all three sets, and print what the index adds to the import of vietnews."""
    workspace = Workspace(SCRATCH / "lookup")
    shutil.rmtree(workspace.path, ignore_errors=True)
    source = VIETNEWS if times == 1 else more_vietnews(times)
    took, busy, peak, _ = measure("--dir", workspace.path, "import", source)
    workspace.index_file.unlink()
    started, started_busy = time.perf_counter(), time.process_time()
    update_index(workspace)
    for name, whole, part in (
        ("time", took, time.perf_counter() - started),
        ("processor time", busy, time.process_time() - started_busy),
    ):
        print(f"import {name}: {whole:.1f} s; index {part:.1f} s (+{part / (whole - part):.0%})")
    print(f"import peak: {peak:.0f} MB; index: {workspace.index_file.stat().st_size / 1e6:.0f} MB")
    import_sources(workspace, DATA / "vifactcheck" / "articles.csv.xz")
    import_sources(workspace, DEBUNKS, ImportOptions(debunks=True))
    return workspace


def report(name: str, outcomes: list[bool]) -> None:
    print(f"{name:58} {statistics.fmean(outcomes):.3f}  ({sum(outcomes)} of {len(outcomes)})")


def report_times(name: str, seconds: list[float]) -> None:
    slow = statistics.quantiles(seconds, n=20)[-1]
    print(f"{name}: median {1000 * statistics.median(seconds):.1f} ms, 95% {1000 * slow:.1f} ms")


def holds_evidence(passage: str, evidence: str) -> bool:
    wanted = set(terms.pairs(terms.syllables(evidence)))
    return len(wanted & terms.terms(passage)) >= EVIDENCE_HELD * len(wanted)


def speed(workspace: Workspace, claims: list[dict]) -> None:
    seconds = []
    with open_searcher(workspace) as searcher:
        for claim in claims:
            started = time.perf_counter()
            searcher.search(Article(text=claim["claim"])).result(5)
            seconds.append(time.perf_counter() - started)
    report_times("one lookup, warm", seconds)
    cold = [measure("--dir", workspace.path, "lookup", "--text", c["claim"])[0] for c in claims[:9]]
    print(f"one lookup, from a cold start: median {statistics.median(cold):.2f} s")


def quality(workspace: Workspace, claims: list[dict], fragments: list[str]) -> None:
    with open_searcher(workspace) as searcher:
        corpus = searcher.corpus
        seqs = {corpus.article_at(seq).url: seq for seq in corpus.versions()}

        def first(text: str, without: int | None = None):
            return searcher.search(Article(text=text), without=without).result(1)

        def is_right(result, claim: dict) -> bool:
            return [match.url for match in result.matches] == [claim["url"]]

        results = [first(claim["claim"]) for claim in claims]
        answered = list(zip(results, claims, strict=True))
        report("right article first", [is_right(*pair) for pair in answered])
        report("the same for fragments", list(map(is_right, map(first, fragments), claims)))
        held = [
            r.matches and holds_evidence(r.matches[0].passage, c["evidence"]) for r, c in answered
        ]
        report("the first passage holds the evidence", list(map(bool, held)))
        report("found", [result.found for result in results])
        absent = [first(claim["claim"], seqs[claim["url"]]).found for claim in claims]
        report("found, with the claim's article left out", absent)
        for finding in ("refuted", "supported"):
            own = [result for result, claim in answered if claim["finding"] == finding]
            shown = [any(match.differences for match in result.matches) for result in own]
            report(f"a difference is shown: {finding}", shown)


def debunks(name: str, workspace: Workspace) -> None:
    with (Path(__file__).parent / "rumours.tsv").open(encoding="utf-8") as file:
        lines = (line for line in file if not line.startswith("#"))
        rumours = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    ordinary = read_rows(DATA / "vnexpress" / "articles.jsonl.xz")
    with open_searcher(workspace) as searcher:

        def named(text: str, title: str = "") -> str:
            hit = searcher.search(Article(title=title, text=text)).debunk()
            return "".join(hit.sentences).lower() if hit else ""

        right = [row["about"].lower() in named(row["text"]) for row in rumours if row["about"]]
        report(f"{name}: the right fact-check is named", right)
        others = [bool(named(row["text"])) for row in rumours if not row["about"]]
        report(f"{name}: one is named for another rumour", others)
        false = [bool(named(row["text"], row["title"])) for row in ordinary]
        report(f"{name}: one is named for a VnExpress article", false)


def peer(workspace: Workspace, claims: list[dict], fragments: list[str]) -> None:
    """bm25s, in memory, on the same terms. It ranks articles, and finds no passage."""
    import bm25s

    def tokens(text: str) -> list[str]:
        syllables = terms.syllables(text)
        return syllables + terms.pairs(syllables)

    with workspace.corpus() as corpus:
        articles = list(corpus.articles())
    started = time.process_time()
    index = bm25s.BM25()
    index.index([tokens(article.content) for article in articles], show_progress=False)
    print(f"bm25s: indexing takes {time.process_time() - started:.1f} s")
    for name, texts in (("claims", [c["claim"] for c in claims]), ("fragments", fragments)):
        right, seconds = [], []
        for text, claim in zip(texts, claims, strict=True):
            started = time.perf_counter()
            rows, _ = index.retrieve([tokens(text)], k=5, show_progress=False)
            seconds.append(time.perf_counter() - started)
            right.append(articles[rows[0, 0]].url == claim["url"])
        report(f"bm25s: right article first, {name}", right)
        report_times(f"bm25s: one search, {name}", seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--split", choices=["dev", "train"], default="dev")
    parser.add_argument("--times", type=int, default=1)
    options = parser.parse_args()
    claims, rng = read_claims(options.split), random.Random(0)
    fragments = [fragment(claim["claim"], rng) for claim in claims]

    workspace = build(options.times)
    speed(workspace, claims)
    if options.times > 1:
        return
    quality(workspace, claims, fragments)
    debunks("whole corpus", workspace)
    alone = Workspace(SCRATCH / "lookup-debunks")
    shutil.rmtree(alone.path, ignore_errors=True)
    import_sources(alone, DEBUNKS, ImportOptions(debunks=True))
    debunks("fact-checks alone", alone)
    peer(workspace, claims, fragments)


if __name__ == "__main__":
    main()
