"""From the `db` argument to a database."""

import os

from surefoot.checkpoints.database import Database
from surefoot.checkpoints.sqlite import SQLite
from surefoot.errors import DefinitionError


def connect(db: str | os.PathLike[str], name: str | None = None) -> Database:
    """The store for a SQLite path or a PostgreSQL URL."""
    where = os.fspath(db) if isinstance(db, str | os.PathLike) else ""
    scheme, is_url, _ = where.partition("://")
    if is_url and scheme in ("postgresql", "postgres"):
        try:
            from surefoot.checkpoints.postgres import Postgres
        except ImportError as error:
            raise DefinitionError("PostgreSQL needs Surefoot's `postgres` extra") from error
        return Postgres(where, name)
    if is_url or not where:
        raise DefinitionError("db must be the path of a SQLite file, or a postgresql:// URL")
    return SQLite(where, name)
