"""The JSON API. The pages are drawn from the same functions."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request

from vnfake import labelling
from vnfake.labelling import Answer, Suggestion
from vnfake.labelling.queue import COUNT, readable
from vnfake.status import status as read_status
from vnfake.store import Article
from vnfake.store.article import Standing
from vnfake.web import marks, shapes
from vnfake.web.desk import Desk, NotReady, Training
from vnfake.web.neighborhood import Neighborhood
from vnfake.web.neighborhood import neighborhood as lay_out

PAGE = 20
MAX_PAGE = 500

router = APIRouter(prefix="/api", responses={"4XX": {"model": shapes.Problem}})


async def _desk(request: Request) -> Desk:
    return request.app.state.desk


TheDesk = Annotated[Desk, Depends(_desk)]
Count = Annotated[int, Query(ge=1, le=MAX_PAGE)]
Skipped = Annotated[list[str], Query(default_factory=list, description="Ids to leave out.")]


@router.get("/status")
def status(desk: TheDesk) -> shapes.Overview:
    """What the workspace holds, which model answers, and whether one is being trained."""
    training = desk.training  # read first: once it has ended, what follows shows its model
    found, run = read_status(desk.workspace), desk.run()
    name = run.info.name if run else None
    due = any(r.labels_changed or not r.saw_every_label for r in found.runs if r.name == name)
    return shapes.Overview(found.corpus, found.graph["state"], name, due, training)


@router.post("/check")
def check(desk: TheDesk, body: shapes.CheckRequest) -> shapes.Checked:
    """Score an article, with evidence. Nothing is stored."""
    checker = desk.checker()
    article = desk.fetch(body.url) if body.url else Article(text=body.text or "")
    (prediction,) = checker.check([article])
    return shapes.Checked(**vars(prediction), text=article.content)


@router.get("/queue")
def queue(desk: TheDesk, skip: Skipped, count: Count = COUNT) -> list[Suggestion]:
    """The articles whose labels would help most, best first."""
    return desk.queue(count, skip)


@router.post("/labels")
def record(desk: TheDesk, body: shapes.LabelRequest) -> Answer:
    """Label an article. The answer is on disk before the reply is sent."""
    return labelling.record(desk.workspace, desk.article(body.id).id, body.label, by=body.by)


@router.get("/labels")
def history(desk: TheDesk) -> list[Answer]:
    """People's answers that were not undone, oldest first."""
    return labelling.history(desk.workspace)


@router.post("/undo")
def undo(desk: TheDesk, body: shapes.UndoRequest) -> Answer:
    """Take back one answer, and return it. The article gets back the label that it had."""
    id_ = body.id and desk.article(body.id).id
    return labelling.undo(desk.workspace, id=id_, by=body.by)[0]


@router.post("/train", status_code=202)
def train(desk: TheDesk) -> Training:
    """Start retraining on every label. Follow it at /api/status."""
    return desk.retrain()


@router.get("/search")
def search(
    desk: TheDesk,
    q: Annotated[str, Query(max_length=1000)] = "",
    only: Standing | None = None,
    offset: Annotated[int, Query(ge=0)] = 0,
    count: Count = PAGE,
) -> shapes.Found:
    """Articles that hold every syllable of `q`; one without diacritics matches any."""
    found = desk.search_index().find(q) if q.strip() else None
    with desk.book() as book, book.snapshot():
        standings = book.standings()
        named = [q.strip()] if q.strip() in standings else []  # an id finds its article
        matches = standings if found is None else dict.fromkeys(named + found)
        ids = [id_ for id_ in matches if id_ in standings and only in (None, standings[id_])]
        articles = [readable(book.article(id_)) for id_ in ids[offset : offset + count]]
    hits = [
        shapes.Hit(a.id, a.title, marks.excerpt(a.text, q), a.standing, a.source, a.published)
        for a in articles
    ]
    return shapes.Found(len(ids), hits)


@router.get("/article")
def article(desk: TheDesk, id: str) -> shapes.ArticleView:
    """One article, with every label that it was given."""
    a = readable(desk.article(id))
    with desk.book() as book:
        events = book.label_history(id)
    given = [shapes.LabelGiven(e.label, e.assumed, e.origin, e.at) for e in events]
    return shapes.ArticleView(id, a.title, a.text, a.standing, a.source, a.url, a.published, given)


@router.get("/neighborhood")
def neighborhood(desk: TheDesk, id: str) -> Neighborhood:
    """The articles up to two steps from this one in the graph."""
    desk.article(id)
    graph = desk.graph()
    if id not in graph.ids:
        raise NotReady("The article is newer than the graph. Run `vnfake build-graph`.")
    with desk.book() as book:
        return lay_out(graph, id, book.article)
