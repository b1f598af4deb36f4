"""HTTP routes for a FastAPI app. Needs the `server` extra."""

from surefoot.errors import DefinitionError

try:
    from surefoot.server.routes import router
except ModuleNotFoundError as error:
    raise DefinitionError(
        "serving needs Surefoot's `server` extra: install it again, with [server] after its path"
    ) from error

__all__ = ["router"]
