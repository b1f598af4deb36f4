"""Work that is done when an agent is entered, so that the first customer does not wait for it."""

import asyncio
from collections.abc import Callable

from surefoot.errors import DefinitionError
from surefoot.execution.services import Services


async def warm_up(services: Services, prepare: Callable[[], None], *, is_bounded: bool) -> None:
    """Train the intent classifier. If the host's embeddings are down, a message tries again."""
    try:
        async with asyncio.timeout(services.limits.model_timeout if is_bounded else None):
            await services.caller.in_thread(prepare)
    except DefinitionError:
        raise
    except Exception as error:
        services.telemetry.warn("embeddings", error)
