"""The FastAPI application: its routes, static files and error responses."""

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
from vnfake.web.guard import Guard
from vnfake.web.state import NotReady, ServerState, UnknownArticle

MAX_BODY_BYTES = 1_000_000
MAX_FAULTS_SHOWN = 5


def create_app(state: ServerState) -> FastAPI:
    """Build the application for one workspace's state."""
    app = FastAPI(
        title="vnfake",
        version=__version__,
        description=f"Check, search and label one workspace's articles. {CAVEAT}",
        docs_url=None,  # both viewers load their scripts from the internet
        redoc_url=None,
        max_body_size=MAX_BODY_BYTES,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.server = state
    app.include_router(api.router)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_middleware(Guard)
    for kind in (VnfakeError, HTTPException, RequestValidationError, OSError):
        app.add_exception_handler(kind, _error_response)
    return app


def _error_response(request: Request, error: Exception) -> Response:
    """An error page for a browser that asked for a page, and JSON for everything else."""
    status, detail = _status_and_detail(error)
    if request.method == "GET" and not request.url.path.startswith(("/api/", "/static/")):
        return pages.error_page(request, status, detail)
    return JSONResponse({"detail": detail}, status, getattr(error, "headers", None))


def _status_and_detail(error: Exception) -> tuple[int, str]:
    match error:
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError():
            shown = error.errors()[:MAX_FAULTS_SHOWN]
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in shown)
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
