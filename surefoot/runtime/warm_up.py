"""Work that is done when an agent is entered, so that the first customer does not wait for it."""

import asyncio

from surefoot.errors import DefinitionError
from surefoot.execution.services import Services


async def warm_up(services: Services) -> None:
    """Train the intent classifier. If the host's embeddings are down, a message tries again."""
    if services.understanding is not None:
        return
    # The default encoder's download has a deadline of its own.
    timeout = services.limits.model_timeout if services.custom_embeddings else None
    try:
        async with asyncio.timeout(timeout):
            await services.caller.in_thread(services.intent_model.prepare)
    except DefinitionError:
        raise
    except Exception as error:
        services.telemetry.warn("embeddings", error)
