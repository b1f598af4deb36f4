"""The route by which the chat page hands a customer's photo to the host's storage."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Base64Bytes, Field

from surefoot import Agent, Attachment, InputTooLarge, SurefootError
from surefoot.jsonable import clean
from surefoot.llm.photos import image_type
from surefoot.server.guard import Body, GuardedRoute
from surefoot.tools.hooks import awaitable

_BYTES_FOR_A_NAME = 4096


class Photo(Body):
    data: Annotated[Base64Bytes, Field(strict=False)]
    name: Annotated[str, Field(max_length=200)] = ""


def upload_routes(agent: Agent, customer: Any, upload: Callable[..., Any]) -> APIRouter:
    """A router of its own, since only its body may be so large."""
    most = agent.limits.max_image_bytes
    routes = APIRouter(route_class=GuardedRoute, max_body_size=most * 4 // 3 + _BYTES_FOR_A_NAME)

    @routes.post("/photos", tags=["customer"])
    async def photo(body: Photo, user_id: Annotated[str, customer]) -> Attachment:
        """Store an image, given in base64. Send the answer in a message's `attachments`."""
        if len(body.data) > most:
            raise InputTooLarge(f"a photo may have up to {most} bytes")
        if (media_type := image_type(body.data)) is None:
            raise SurefootError("that is not a JPEG, PNG, GIF or WebP image")
        url = await awaitable(upload)(user_id, body.data, media_type)
        url = await url if inspect.isawaitable(url) else url
        return Attachment(url=url, name=clean(body.name), media_type=media_type)

    return routes
