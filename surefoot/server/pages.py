"""The console: static files that hold no data, and the one route that only they use."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse

from surefoot import Agent, NotYourSession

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


def add_console(routes: APIRouter, agent: Agent, customer: Any) -> None:
    served = (path for path in _FOLDER.iterdir() if path.suffix in _TYPES)
    files = {path.name.removesuffix(".html"): path for path in served}

    @routes.get("/console/", include_in_schema=False)
    @routes.get("/console/{name}", include_in_schema=False)
    async def page(name: str = "chat") -> FileResponse:
        if name not in files:
            raise HTTPException(404)
        return FileResponse(files[name], media_type=_TYPES[files[name].suffix], headers=_HEADERS)

    @routes.get("/console/sessions/{session}/reviews", include_in_schema=False)
    async def reviews(session: str, user_id: Annotated[str, customer]) -> list[dict[str, str]]:
        """What the customer can still withdraw. A transcript does not show when a review ends."""
        state = await agent.state(session)
        if state.user_id != user_id:
            raise NotYourSession
        waiting = (case.pending for case in state.cases if case.pending.kind == "review")
        return [{"id": review.id, "summary": review.summary} for review in waiting]
