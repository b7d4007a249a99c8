"""The calculator page."""

from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from evocp.errors import ErrorCode, EvocpError

_FOLDER = Path(__file__).parents[2] / "page"
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_FILES = {
    path.relative_to(_FOLDER).as_posix(): path
    for path in _FOLDER.rglob("*")
    if path.suffix in _TYPES
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


router = APIRouter(include_in_schema=False)


@router.get("/page/{name:path}")
async def asset(name: str) -> Response:
    if name not in _FILES:
        raise EvocpError(ErrorCode.NOT_FOUND, "The page has no such file.")
    return FileResponse(_FILES[name], headers=_HEADERS, media_type=_TYPES[_FILES[name].suffix])


@router.get("/")
async def page() -> Response:
    return await asset("index.html")
