"""HTTP routes for a FastAPI app. Needs the `server` extra."""

from surefoot.errors import DefinitionError

try:
    from surefoot.server.routes import router
except ModuleNotFoundError as error:
    raise DefinitionError(
        "serving needs Surefoot's `server` extra: pip install 'PATH[server]', "
        "or 'surefoot[server] @ git+URL'"
    ) from error

__all__ = ["router"]
