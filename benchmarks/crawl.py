"""A crawl of three mimic sites on loopback with no delay: losses, speed and memory.

Run from the repository's root: python benchmarks/crawl.py [PAGES]
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from http.server import ThreadingHTTPServer
from pathlib import Path

import psutil

sys.path.insert(0, "tests/crawl")

import mimic

from vnfake.store import Workspace

FOOTER = "<ul>" + "<li class=item><a href=/muc>Một chuyên mục khác</a></li>" * 700 + "</ul></body>"


def serve(kind, size):
    site = kind(size)
    site.story = lambda n: mimic.Story(site.name, n, paragraphs=20)
    site.edit = lambda html: html.replace("</body>", FOOTER)  # about 50 kB a page
    server = ThreadingHTTPServer(("127.0.0.1", 0), site.handler())
    threading.Thread(target=server.serve_forever, daemon=True).start()
    site.address = f"http://127.0.0.1:{server.server_port}"
    return site


def crawl(folder, sites):
    """The command's report, its seconds, and (requests so far, resident MB) along the way."""
    command = [sys.executable, "-m", "vnfake", "--dir", folder, "crawl", "--no-vfnd", "--json"]
    command += ["--delay=0", "--topic=sport", "--topic=law", f"--limit={sites[0].size}"]
    for site in sites:
        command += [f"--site={site.name}", f"--mirror={site.name}={site.address}"]
    start, samples = time.perf_counter(), []
    with psutil.Popen(command, stdout=subprocess.PIPE) as process:
        while process.poll() is None:
            samples.append((sum(len(s.log) for s in sites), process.memory_info().rss / 1e6))
            time.sleep(0.1)
        return json.load(process.stdout), time.perf_counter() - start, samples


def main(pages):
    mimic.PER_PAGE = 30
    kinds = (mimic.VnExpress, mimic.TuoiTre, mimic.BaoMoi)
    sites = [serve(kind, len(range(n, pages, 3))) for n, kind in enumerate(kinds)]
    with tempfile.TemporaryDirectory() as folder:
        report, seconds, samples = crawl(folder, sites)
        with Workspace(Path(folder)).corpus() as corpus:
            texts = {article.url: article.text for article in corpus.articles()}
        right = sum(texts.get(s.url(n)) == s.story(n).text for s in sites for n in range(s.size))
        print(f"{right:,} of {pages:,} stored with the right text; errors: {report['errors']}")
        print(f"{seconds:.1f} s, {pages / seconds:.0f} pages a second")
        for share in (0.1, 0.25, 0.5, 0.75, 1):
            peak = max(rss for done, rss in samples if done <= share * pages)
            print(f"peak memory by request {round(share * pages):>6,}: {peak:.0f} MB")

        for site in sites:
            site.log.clear()
        _, seconds, _ = crawl(folder, sites)
        again = sum(len(site.articles_fetched()) for site in sites)
        print(f"rerun: {seconds:.1f} s, {again} articles fetched again")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
