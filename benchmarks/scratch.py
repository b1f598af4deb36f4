"""A schema of its own on a PostgreSQL server, so that a run leaves nothing behind."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def scratch_schema(server: str, purpose: str) -> Iterator[str]:
    """The URL of a new, empty schema, which is dropped afterwards."""
    import psycopg

    schema = f"{purpose}_{secrets.token_hex(6)}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE SCHEMA {schema}")
        try:
            yield f"{server}{'&' if '?' in server else '?'}options=-csearch_path%3D{schema}"
        finally:
            admin.execute(f"DROP SCHEMA {schema} CASCADE")
