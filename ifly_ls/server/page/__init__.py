"""The web page: plain files, served as they are."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse

# Named here because Windows takes them from its registry, where they are often wrong.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_FILES = {file.name: file for file in Path(__file__).parent.iterdir() if file.suffix in _TYPES}


async def serve(request: Request) -> FileResponse:
    if not (file := _FILES.get(request.path_params.get("name", "index.html"))):
        raise HTTPException(404)
    return FileResponse(file, media_type=_TYPES[file.suffix], headers={"Cache-Control": "no-cache"})
