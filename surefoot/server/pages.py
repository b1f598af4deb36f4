"""The console: static files that hold no data. What they show comes through the routes."""

from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse

_FOLDER = Path(__file__).parent / "console"
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def add_console(routes: APIRouter) -> None:
    files = {
        path.name.removesuffix(".html"): path for path in _FOLDER.iterdir() if path.suffix in _TYPES
    }

    @routes.get("/console/", include_in_schema=False)
    @routes.get("/console/{name}", include_in_schema=False)
    async def page(name: str = "chat") -> FileResponse:
        if name not in files:
            raise HTTPException(404)
        return FileResponse(files[name], media_type=_TYPES[files[name].suffix], headers=_HEADERS)
