"""The pages. Jinja escapes every value, and nothing in the templates is marked safe."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, BackgroundTasks, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from vnfake.extract.urls import web_url
from vnfake.inference.verdict import FAKE_FROM, Prediction
from vnfake.labelling.queue import readable
from vnfake.labelling.recording import person
from vnfake.store import LABELS
from vnfake.store.article import Standing
from vnfake.web import api, marks, shapes
from vnfake.web.api import Skipped, TheDesk
from vnfake.web.desk import Desk, NotReady
from vnfake.web.language import COOKIE, Language

YEAR = 365 * 24 * 3600
REPORT_POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
)

router = APIRouter(include_in_schema=False)

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(web_url=web_url, marks=marks, FAKE_FROM=FAKE_FROM)


@router.get("/")
def check_page(request: Request, desk: TheDesk) -> Response:
    return _page(request, "check", status=api.status(desk), most=shapes.MAX_TEXT)


@router.post("/result")
def result(request: Request, desk: TheDesk, body: shapes.CheckRequest) -> Response:
    """The part of the first page that shows a check."""
    checked = api.check(desk, body)
    texts = {n.id: readable(desk.article(n.id)).text for n in checked.neighbors}
    return _page(request, "result", checked=checked, texts=texts, url=body.url)


@router.get("/label")
def label_page(request: Request, desk: TheDesk, skip: Skipped) -> Response:
    status = api.status(desk)
    queue = api.queue(desk, skip) if status.graph == "fresh" else []
    return _page(request, "label", status=status, queue=queue, skipped=skip, person=person())


@router.get("/search")
def search_page(
    request: Request,
    desk: TheDesk,
    afterwards: BackgroundTasks,
    q: Annotated[str, Query(max_length=1000)] = "",
    only: Standing | None = None,
    offset: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    afterwards.add_task(desk.search_index)  # built while the first query is being typed
    found = api.search(desk, q, only, offset)
    return _page(request, "search", q=q, only=only, offset=offset, found=found, size=api.PAGE)


@router.get("/article")
def article_page(request: Request, desk: TheDesk, id: str) -> Response:
    article, around, prediction = api.article(desk, id), None, None
    with suppress(NotReady):
        around = api.neighborhood(desk, id)
        if article.standing not in LABELS:  # a model only echoes a label that it was given
            prediction = _score(desk, id)
    return _page(
        request, "article", article=article, around=around, prediction=prediction, person=person()
    )


@router.get("/report")
def report_page(request: Request, desk: TheDesk) -> Response:
    return _page(request, "report", present=desk.workspace.report_file.is_file())


@router.get("/report.html")
def report_file(desk: TheDesk) -> Response:
    if not desk.workspace.report_file.is_file():
        raise HTTPException(404, "There is no report yet. Run `vnfake evaluate`.")
    headers = {"Content-Security-Policy": REPORT_POLICY}
    return HTMLResponse(desk.workspace.report_file.read_bytes(), headers=headers)


def problem(request: Request, code: int, detail: str) -> Response:
    response = _page(request, "problem", code=code, detail=detail)
    response.status_code = code
    return response


def _score(desk: Desk, id_: str) -> Prediction:
    checker = desk.checker()
    return next(checker.in_graph([checker.graph.ids.index(id_)]))


def _page(request: Request, name: str, **values: Any) -> Response:
    language = Language.of(request)
    template = _TEMPLATES.get_template(f"{name}.html")
    html = template.render(values, page=name, here=request.url, lang=language, t=language.words)
    response = HTMLResponse(html)
    if "lang" in request.query_params:
        response.set_cookie(COOKIE, language.code, YEAR, httponly=True, samesite="lax")
    return response
