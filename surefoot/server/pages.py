"""The console: static files that hold no data, and the few routes that only they use."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import FileResponse

from surefoot import Agent, DefinitionError
from surefoot.server.staff import InboxQuery
from surefoot.staff import inbox
from surefoot.staff.casework import wording_for
from surefoot.staff.search import Search

_FOLDER = Path(__file__).parent / "console"
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_ORIGIN = re.compile(r"https?://(\*\.)?[a-zA-Z0-9.-]+(:[0-9]+)?/?")
_POLICY = "default-src 'self'; base-uri 'none'; frame-ancestors {}"
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def add_console(routes: APIRouter, agent: Agent, staff: Any, widget: Sequence[str]) -> None:
    if not all(isinstance(origin, str) and _ORIGIN.fullmatch(origin) for origin in widget):
        raise DefinitionError(
            f"widget must be a list of origins, such as ['https://shop.example'], not {widget!r}"
        )
    served = (path for path in _FOLDER.iterdir() if path.suffix in _TYPES)
    files = {path.name.removesuffix(".html"): path for path in served}

    @routes.get("/console/", include_in_schema=False)
    @routes.get("/console/{name}", include_in_schema=False)
    async def page(name: str = "chat") -> FileResponse:
        if name not in files:
            raise HTTPException(404)
        # A page that frames the chat could trick a customer into pressing Confirm.
        framers = " ".join(widget) if widget and name == "chat" else "'none'"
        headers = _HEADERS | {"Content-Security-Policy": _POLICY.format(framers)}
        return FileResponse(files[name], media_type=_TYPES[files[name].suffix], headers=headers)

    @routes.get("/console/staff/me", include_in_schema=False)
    async def which_colleague(
        request: Request, name: Annotated[str, staff], language: str | None = None
    ) -> dict[str, Any]:
        """Who is at the desk, and the tools' labels in their language."""
        wording = wording_for(agent._worker.services, language)
        tools, why = wording.services.tools, "case_handoff_"
        reasons = (key for key in wording.services.phrasebook.texts if key.startswith(why))
        return who_is(request, name) | {
            "handoffs": {key.removeprefix(why): wording(key) for key in reasons},
            "tools": {tool: wording.title(tool) for tool in tools},
            "slots": {
                t: {s: wording.slot_name(tools[t], s) for s in tools[t].parameters} for t in tools
            },
        }

    @routes.get("/console/staff/inbox", include_in_schema=False, dependencies=[staff])
    async def overview(query: Annotated[InboxQuery, Query()]) -> dict[str, Any]:
        """What surrounds a page of the inbox."""
        where = inbox.matching(query.queue, query.user_id, query.kind, query.owner)
        search = Search(query.search, agent._worker.services)
        return await agent._db.run(inbox.overview, where, search)

    @routes.get("/console/staff/unread", include_in_schema=False)
    async def unread(name: Annotated[str, staff]) -> dict[str, int]:
        return {"count": await agent._db.run(inbox.unread, name)}


def who_is(request: Request, name: str) -> dict[str, Any]:
    """Only Surefoot's own app lets a caller choose among several people."""
    return {"name": name, "people": getattr(request.state, "surefoot_people", [name])}
