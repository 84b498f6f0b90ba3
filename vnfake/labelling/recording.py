"""Recording people's labels, and undoing them. Neither touches the graph."""

import getpass
from collections.abc import Iterable

from vnfake.errors import VnfakeError
from vnfake.store import LABELS, Corpus, Label, Workspace
from vnfake.store.answers import Answer
from vnfake.text.normalize import tidy

MAX_NAME = 100


def person(name: str | None = None) -> str:
    """The name to record: this one, else the login name."""
    if name := " ".join(tidy(name or "").split()):
        if len(name) > MAX_NAME:
            raise VnfakeError(f"A name has at most {MAX_NAME} characters. Shorten it.")
        return name
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


def record(workspace: Workspace, id: str, label: Label, *, by: str | None = None) -> Answer:
    """Record a person's label for one article. It overrides imported labels and settles a dispute.

    Parameters
    ----------
    workspace : Workspace
    id : str
        The article's id.
    label : {"fake", "real"}
    by : str, optional
        Who gives the label. By default, the login name.

    Returns
    -------
    Answer
        The label, with who gave it and when.
    """
    with workspace.corpus() as corpus, corpus.transaction():
        return record_in(corpus, id, label, by)[0]


def record_all(
    workspace: Workspace, labels: Iterable[tuple[str, Label]], *, by: str | None = None
) -> list[Answer]:
    """Record each (id, label): all of them, or none if one is refused."""
    with workspace.corpus() as corpus, corpus.transaction():
        return [record_in(corpus, id_, label, by)[0] for id_, label in labels]


def record_in(corpus: Corpus, id_: str, label: Label, by: str | None) -> tuple[Answer, bool]:
    """Record an answer in an open corpus. Returns it, and False if it only repeats the last."""
    if label not in LABELS:
        raise VnfakeError(f"{label!r} is not a label. Use fake or real.")
    if corpus.article(id_).debunk:  # this also refuses one that is unknown or withdrawn
        raise VnfakeError(
            f"{id_!r} is a fact-check, which takes no label. Label the rumour itself."
        )
    by = person(by)
    new = (label, by) not in [(answer.label, answer.by) for answer in corpus.answers(id_)[-1:]]
    if new:
        corpus.set_label(id_, label, by=by)
    return corpus.answers(id_)[-1], new


def history(workspace: Workspace) -> list[Answer]:
    """People's answers that were not undone, oldest first. Imported labels are not among them."""
    with workspace.corpus() as corpus:
        return corpus.answers()


def undo(
    workspace: Workspace, count: int = 1, *, id: str | None = None, by: str | None = None
) -> list[Answer]:
    """Take back people's latest answers. Each article gets back the label that it had before.

    Parameters
    ----------
    workspace : Workspace
    count : int
        How many answers to take back.
    id : str, optional
        Take back only answers about this article.
    by : str, optional
        Take back only this person's answers. One that somebody else has replaced is left alone.

    Returns
    -------
    list of Answer
        The answers that were taken back, latest first.
    """
    name = person(by)
    undone: list[Answer] = []
    with workspace.corpus() as corpus, corpus.transaction():
        replaced = set()
        for answer in reversed(corpus.answers(id)):
            if len(undone) >= count:
                break
            if by and answer.by != name:
                replaced.add(answer.id)
            elif answer.id not in replaced:
                corpus.take_back(answer.id, by=name)
                undone.append(answer)
    if not undone:
        whose = f" by {name}" if by else ""
        raise VnfakeError(f"There is no answer{whose} to undo. See `vnfake label --history`.")
    return undone
