"""Vectors of example phrases, kept on disk so that only the first start pays for them."""

import hashlib
import logging
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_log = logging.getLogger("surefoot")
_UNUSABLE = (OSError, RuntimeError, sqlite3.Error)


class VectorCache:
    """Only a saving: where the file can't be read or written, phrases are encoded again."""

    def __init__(self, model: str) -> None:
        self._model = model

    def get(self, texts: Sequence[str]) -> dict[str, NDArray[np.float32]]:
        found = {}
        with suppress(*_UNUSABLE), _connect() as db:
            for text in texts:
                rows = db.execute("select data from vectors where key=?", [self._key(text)])
                for (data,) in rows:
                    found[text] = np.frombuffer(data, dtype=np.float32)
        return found

    def put(self, vectors: Mapping[str, NDArray[np.float32]]) -> None:
        rows = [(self._key(text), vector.tobytes()) for text, vector in vectors.items()]
        try:
            with _connect() as db:
                db.executemany("insert or ignore into vectors values (?, ?)", rows)
        except _UNUSABLE as error:
            _log.info("Can't keep the examples' vectors for the next start: %s", error)

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(f"{self._model}\n{text}".encode()).digest()


@contextmanager
def _connect() -> Iterator[sqlite3.Connection]:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "surefoot")
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "vectors.db", timeout=1)) as db, db:
        db.execute("create table if not exists vectors (key blob primary key, data blob)")
        yield db
