"""The translations that all workers share. They are of the program's texts, and no customer's."""

from collections.abc import Mapping

from surefoot.checkpoints.database import Database
from surefoot.jsonable import digest


def stored(db: Database, language: str, originals: list[str]) -> dict[str, str]:
    """The translations that there are of these texts."""
    rows = db.rows("SELECT original, text FROM surefoot_translations WHERE language = ?", language)
    found = {row["original"]: row["text"] for row in rows}
    return {original: found[original] for original in originals if original in found}


def add(db: Database, language: str, texts: Mapping[str, str]) -> None:
    """Store translations. Of two workers that made one at once, the first wins."""
    with db.transaction(f"translations {language}") as tx:
        for original, text in texts.items():
            tx.change(
                "INSERT INTO surefoot_translations (language, digest, original, text)"
                " VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                *(language, digest(original), original, text),
            )
