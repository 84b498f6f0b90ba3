"""The JSON API. The pages are drawn from the same functions."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request

from vnfake import labelling
from vnfake.labelling import Answer, Suggestion
from vnfake.labelling.queue import COUNT
from vnfake.lookup.keywords import articles_holding
from vnfake.status import status as read_status
from vnfake.store import Article
from vnfake.store.article import Standing, readable
from vnfake.web import highlight, schemas
from vnfake.web.neighborhood import Neighborhood, neighborhood_of
from vnfake.web.state import NotReady, ServerState, Training

PAGE_SIZE = 20
MAX_PAGE_SIZE = 500
MAX_QUERY_LENGTH = 1000

router = APIRouter(prefix="/api", responses={"4XX": {"model": schemas.ErrorResponse}})


async def _state(request: Request) -> ServerState:
    return request.app.state.server


CurrentState = Annotated[ServerState, Depends(_state)]
Count = Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE)]
Offset = Annotated[int, Query(ge=0)]
SearchText = Annotated[str, Query(max_length=MAX_QUERY_LENGTH)]
Skipped = Annotated[list[str], Query(default_factory=list, description="Ids to leave out.")]


@router.get("/status")
def status(state: CurrentState) -> schemas.Overview:
    """What the workspace holds, which model answers, and whether one is being trained."""
    training = state.training  # read first: once it has ended, what follows shows its model
    found, run = read_status(state.workspace), state.run()
    name = run.info.name if run else None
    due = any(r.labels_changed or not r.saw_every_label for r in found.runs if r.name == name)
    return schemas.Overview(found.corpus, found.graph["state"], name, due, training)


@router.post("/check")
def check(state: CurrentState, body: schemas.CheckRequest) -> schemas.Checked:
    """Score an article, with evidence. Nothing is stored."""
    checker = state.checker()
    article = state.fetch(body.url) if body.url else Article(text=body.text or "")
    (prediction,) = checker.check([article])
    return schemas.Checked(**vars(prediction), text=article.content)


@router.get("/queue")
def queue(state: CurrentState, skip: Skipped, count: Count = COUNT) -> list[Suggestion]:
    """The articles whose labels would help most, best first."""
    return state.queue(count, skip)


@router.post("/labels")
def record(state: CurrentState, body: schemas.LabelRequest) -> Answer:
    """Label an article. The answer is on disk before the reply is sent."""
    return labelling.record(state.workspace, state.article(body.id).id, body.label, by=body.by)


@router.get("/labels")
def history(state: CurrentState) -> list[Answer]:
    """People's answers that were not undone, oldest first."""
    return labelling.history(state.workspace)


@router.post("/undo")
def undo(state: CurrentState, body: schemas.UndoRequest) -> Answer:
    """Take back one answer, and return it. The article gets back the label that it had."""
    id_ = body.id and state.article(body.id).id
    return labelling.undo(state.workspace, id=id_, by=body.by)[0]


@router.post("/train", status_code=202)
def train(state: CurrentState) -> Training:
    """Start retraining on every label. Follow it at /api/status."""
    return state.retrain()


@router.get("/search")
def search(
    state: CurrentState,
    q: SearchText = "",
    only: Standing | None = None,
    offset: Offset = 0,
    count: Count = PAGE_SIZE,
) -> schemas.Found:
    """Articles that hold every syllable of `q`; one without diacritics matches any."""
    with state.corpus() as corpus, corpus.snapshot():
        found = articles_holding(state.workspace, corpus, q) if q.strip() else None
        standings = corpus.standings()
        named = [q.strip()] if q.strip() in standings else []  # an id finds its article
        matches = standings if found is None else dict.fromkeys(named + found)
        ids = [id_ for id_ in matches if id_ in standings and only in (None, standings[id_])]
        articles = [readable(corpus.article(id_)) for id_ in ids[offset : offset + count]]
    hits = [
        schemas.Hit(a.id, a.title, highlight.excerpt(a.text, q), a.standing, a.source, a.published)
        for a in articles
    ]
    return schemas.Found(len(ids), hits)


@router.get("/article")
def article(state: CurrentState, id: str) -> schemas.ArticleView:
    """One article, with every label that it was given."""
    a = readable(state.article(id))
    with state.corpus() as corpus:
        events = corpus.label_history(id)
    given = [schemas.LabelGiven(e.label, e.assumed, e.origin, e.at) for e in events]
    return schemas.ArticleView(id, a.title, a.text, a.standing, a.source, a.url, a.published, given)


@router.get("/neighborhood")
def neighborhood(state: CurrentState, id: str) -> Neighborhood:
    """The articles up to two steps from this one in the graph."""
    state.article(id)
    graph = state.graph()
    if id not in graph.ids:
        raise NotReady("The article is newer than the graph. Run `vnfake build-graph`.")
    with state.corpus() as corpus:
        return neighborhood_of(graph, id, corpus.article)
