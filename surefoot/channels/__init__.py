"""Routers that connect an agent to Twilio, Chatwoot and AG-UI. Each needs the extra of its name."""

from collections.abc import Iterator
from contextlib import contextmanager

from surefoot.errors import DefinitionError


@contextmanager
def _needs_extra(name: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise DefinitionError(
            f"this channel needs Surefoot's `{name}` extra: pip install 'PATH[{name}]', "
            f"or 'surefoot[{name}] @ git+URL'"
        ) from error
