"""The server's state: the graph, model and queue of one workspace.

Each part is loaded when it is first needed, and again when its files change. So commands may run
beside the server.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock, Thread
from typing import Any, TypeVar

from vnfake.crawl.fetch import INTERACTIVE_POLICY, fetch_article
from vnfake.crawl.policy import Policy
from vnfake.errors import VnfakeError
from vnfake.graph.graph import Graph, load_graph
from vnfake.inference.checker import Checker
from vnfake.labelling.queue import Suggester, Suggestion, usable_run
from vnfake.store import Article, Corpus, Workspace
from vnfake.training.runs import Run, load_run

T = TypeVar("T")


class NotReady(VnfakeError):
    """The workspace lacks a graph or a model, or they are stale."""


class UnknownArticle(VnfakeError):
    """No article has the id."""


@dataclass(frozen=True)
class Training:
    """Whether a model is being trained. `error` says why the latest retraining failed."""

    running: bool = False
    error: str | None = None


class ServerState:
    """Gives the requests what they need from the workspace. Threads may share it."""

    def __init__(self, workspace: Workspace, policy: Policy | None = None) -> None:
        self.workspace, self._policy = workspace, policy or INTERACTIVE_POLICY
        self.training = Training()
        self._cache: dict[str, tuple[object, Any]] = {}
        self._locks: dict[str, Lock] = {}

    def corpus(self) -> Corpus:
        """Open a connection to the corpus. Use it in a ``with`` block."""
        return Corpus(self.workspace.corpus_file)

    def article(self, id_: str) -> Article:
        """The article with this id. Raises UnknownArticle if there is none."""
        with self.corpus() as corpus:
            try:
                return corpus.article(id_)
            except VnfakeError as error:
                raise UnknownArticle(str(error)) from error

    def fetch(self, url: str) -> Article:
        """Fetch a pasted address. It came over the network, so it may not be private."""
        return fetch_article(url, trust_origin=False, policy=self._policy)

    def graph(self) -> Graph:
        """The graph. Raises NotReady if it is missing or out of date."""
        return self._cached("graph", self._graph_stamp(), lambda: load_graph(self.workspace))

    def run(self) -> Run | None:
        """The trained run that answers, or None if there is no usable one."""
        return self._cached("run", self._run_stamp(), lambda: usable_run(self.workspace))

    def checker(self) -> Checker:
        """The checker of that run. Raises NotReady if there is none."""

        def load() -> Checker:
            checker = Checker(self.graph(), self.run() or load_run(self.workspace), self.workspace)
            checker.warm_up()
            return checker

        return self._cached("checker", self._run_stamp(), load)

    def queue(self, count: int, skip: Collection[str]) -> list[Suggestion]:
        """The next ``count`` articles to label, leaving out the ids in ``skip``."""
        suggester = self._cached(
            "suggester", self._graph_stamp(), lambda: Suggester(self.workspace, self.graph())
        )
        return suggester.suggest(self.run(), count, skip)

    def warm_up(self) -> None:
        """Load the model before the first request needs it."""
        with suppress(VnfakeError):  # the request that needs it will say what is missing
            self.checker()

    def retrain(self) -> Training:
        """Start training on every label in the background, unless that is under way.

        The old model answers until the new one is ready.
        """
        self.graph()
        with self._locks.setdefault("training", Lock()):
            if not self.training.running:
                self.training = Training(running=True)
                Thread(target=self._train, daemon=True).start()
        return self.training

    def _train(self) -> None:
        error: str | None = "Training failed. Run `vnfake train` to see why."
        try:
            from vnfake.training.train import train

            if run := self.run():  # the same kind of model, and never over a test run
                info = run.info
                name = info.name if info.labeled is None else None
                options: dict[str, Any] = {"features": info.features, "metadata": info.metadata}
                train(self.workspace, model=info.model, seed=info.seed, name=name, **options)
            else:
                train(self.workspace)
            self.checker()
            error = None
        except VnfakeError as failure:
            error = str(failure)
        finally:
            self.training = Training(error=error)

    def _cached(self, name: str, stamp: object, load: Callable[[], T]) -> T:
        """The value cached under ``name``. It is loaded again if ``stamp`` has changed."""
        with self._locks.setdefault(name, Lock()):
            if name not in self._cache or self._cache[name][0] != stamp:
                try:
                    self._cache[name] = stamp, load()
                except VnfakeError as error:
                    raise NotReady(str(error)) from error
            return self._cache[name][1]

    def _corpus_stamp(self) -> str:
        def fingerprint() -> str:
            with self.corpus() as corpus:
                return corpus.content_fingerprint()

        path = self.workspace.corpus_file
        files = _file_stamp(Path(f"{path}-wal")), _file_stamp(path)  # SQLite writes in this order
        return self._cached("corpus", files, fingerprint)

    def _graph_stamp(self) -> object:
        return self._corpus_stamp(), _file_stamp(self.workspace.graph_file)

    def _run_stamp(self) -> object:
        runs = self.workspace.runs_folder.glob("*.npz")
        return self._graph_stamp(), {path: _file_stamp(path) for path in runs}


def _file_stamp(path: Path) -> tuple[int, ...] | None:
    """A value that changes whenever the file does."""
    try:
        found = path.stat()
    except FileNotFoundError:
        return None
    return (found.st_ino, found.st_size, found.st_mtime_ns) if found.st_size else None
