"""The calculator page."""

from pathlib import Path

from fastapi import APIRouter, Response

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
async def asset(name: str, response: Response) -> Response:
    if (file := _FILES.get(name)) is None:
        raise EvocpError(ErrorCode.NOT_FOUND, "The page has no such file.")
    response.headers.update(_HEADERS)
    return Response(file.read_bytes(), headers=response.headers, media_type=_TYPES[file.suffix])


@router.get("/")
async def page(response: Response) -> Response:
    return await asset("index.html", response)
