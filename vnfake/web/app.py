"""The application: pages, API, static files, and how failures are answered."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from vnfake import __version__
from vnfake.errors import VnfakeError
from vnfake.inference.verdict import CAVEAT
from vnfake.store.database import DatabaseFailure
from vnfake.web import api, pages
from vnfake.web.desk import Desk, NotReady, UnknownArticle
from vnfake.web.guard import Guard

MAX_BODY_BYTES = 1_000_000


def create_app(desk: Desk) -> FastAPI:
    app = FastAPI(
        title="vnfake",
        version=__version__,
        description=f"Check, search and label one workspace's articles. {CAVEAT}",
        docs_url=None,  # both viewers load their scripts from the internet
        redoc_url=None,
        max_body_size=MAX_BODY_BYTES,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.desk = desk
    app.include_router(api.router)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_middleware(Guard)
    for kind in (VnfakeError, HTTPException, RequestValidationError, OSError):
        app.add_exception_handler(kind, _failed)
    return app


def _failed(request: Request, error: Exception) -> Response:
    status, detail = _explained(error)
    if request.method == "GET" and not request.url.path.startswith(("/api/", "/static/")):
        return pages.problem(request, status, detail)
    return JSONResponse({"detail": detail}, status, getattr(error, "headers", None))


def _explained(error: Exception) -> tuple[int, str]:
    match error:
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError():
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            return 422, "; ".join(faults).encode(errors="replace").decode()
        case UnknownArticle():
            return 404, str(error)
        case NotReady():
            return 409, str(error)
        case DatabaseFailure():
            return 503, str(error)
        case VnfakeError():
            return 400, str(error)
    return 503, f"The workspace failed: {error}. Check its permissions and the free disk space."
