"""The HTML pages. Jinja escapes every value, and nothing in the templates is marked safe."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from vnfake.extract.urls import web_url
from vnfake.inference.verdict import Prediction
from vnfake.labelling.recording import person
from vnfake.store import LABELS
from vnfake.store.article import Standing, readable
from vnfake.web import api, highlight, schemas
from vnfake.web.api import CurrentState, Offset, SearchText, Skipped
from vnfake.web.language import COOKIE, Language
from vnfake.web.state import NotReady, ServerState

COOKIE_SECONDS = 365 * 24 * 3600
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
_TEMPLATES.globals.update(web_url=web_url, highlight=highlight)


@router.get("/")
def check_page(request: Request, state: CurrentState) -> Response:
    return _render(request, "check", status=api.status(state), most=schemas.MAX_TEXT)


@router.post("/result")
def result(request: Request, state: CurrentState, body: schemas.CheckRequest) -> Response:
    """The part of the first page that shows a check."""
    checked = api.check(state, body)
    texts = {n.id: readable(state.article(n.id)).text for n in checked.neighbors}
    return _render(request, "result", checked=checked, texts=texts, url=body.url)


@router.get("/label")
def label_page(request: Request, state: CurrentState, skip: Skipped) -> Response:
    status = api.status(state)
    queue = api.queue(state, skip) if status.graph == "fresh" else []
    return _render(request, "label", status=status, queue=queue, skipped=skip, person=person())


@router.get("/search")
def search_page(
    request: Request,
    state: CurrentState,
    q: SearchText = "",
    only: Standing | None = None,
    offset: Offset = 0,
) -> Response:
    found = api.search(state, q, only, offset)
    return _render(
        request, "search", q=q, only=only, offset=offset, found=found, size=api.PAGE_SIZE
    )


@router.get("/article")
def article_page(request: Request, state: CurrentState, id: str) -> Response:
    article, around, prediction = api.article(state, id), None, None
    with suppress(NotReady):
        around = api.neighborhood(state, id)
        if article.standing not in (*LABELS, "debunk"):  # a model only echoes a given label
            prediction = _score(state, id)
    return _render(
        request, "article", article=article, around=around, prediction=prediction, person=person()
    )


@router.get("/report")
def report_page(request: Request, state: CurrentState) -> Response:
    return _render(request, "report", present=state.workspace.report_file.is_file())


@router.get("/report.html")
def report_file(state: CurrentState) -> Response:
    if not state.workspace.report_file.is_file():
        raise HTTPException(404, "There is no report yet. Run `vnfake evaluate`.")
    headers = {"Content-Security-Policy": REPORT_POLICY}
    return HTMLResponse(state.workspace.report_file.read_bytes(), headers=headers)


def error_page(request: Request, code: int, detail: str) -> Response:
    response = _render(request, "problem", code=code, detail=detail)
    response.status_code = code
    return response


def _score(state: ServerState, id_: str) -> Prediction:
    checker = state.checker()
    return next(checker.in_graph([checker.graph.ids.index(id_)]))


def _render(request: Request, name: str, **values: Any) -> Response:
    """Fill in a template in the user's language, and remember a language that was chosen."""
    language = Language.of(request)
    template = _TEMPLATES.get_template(f"{name}.html")
    html = template.render(values, page=name, here=request.url, lang=language, t=language.words)
    response = HTMLResponse(html)
    if "lang" in request.query_params:
        response.set_cookie(COOKIE, language.code, COOKIE_SECONDS, httponly=True, samesite="lax")
    return response
