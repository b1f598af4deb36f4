"""Finding what people type. Each turn leaves its words among the tallies, folded to one case."""

import re
from textwrap import wrap
from typing import get_args

from surefoot.checkpoints.database import Database, Where
from surefoot.checkpoints.tallies import WORD_CHARS
from surefoot.execution.services import Services
from surefoot.runtime.arguments import Filter, checked
from surefoot.state import CaseKind
from surefoot.text.folding import collapsed
from surefoot.text.templates import versions

_FEW = 3000
_PASSES = 2
_KINDS = "'words', 'id', 'refusal', 'review', 'handoff', 'unknown_outcome', 'tool'"
# A sum or a short word would turn up by chance in ids that are made of random digits.
_COULD_BE_CHANCE = re.compile("[0-9a-f]{1,7}")


class Search:
    """Words that must each be part of something that staff can read of a session."""

    @checked
    def __init__(self, search: Filter | None, services: Services) -> None:
        self.text, self.services = search, services

    def narrow(self, db: Database, where: Where, session: str, *own: str) -> None:
        """Keep the rows whose `session` has each word, or whose `own` folded columns do.

        One pass over the tallies lists the sessions that have a rare word. Any other word is
        looked up session by session, which soon fills a page.
        """
        is_narrow = False
        for place, word in enumerate(self._words()):
            pattern = "%" + re.sub("[!%_]", r"!\g<0>", word) + "%"
            clause, values = self._tallied(word, pattern)
            select = f"SELECT session_id FROM surefoot_tallies AS tally WHERE {clause}"
            is_listed = not is_narrow and place < _PASSES
            every = f"{select} AND tally.kind IN ({_KINDS}) LIMIT {_FEW}"
            rows = db.rows(every, *values) if is_listed else []
            if is_listed and len(rows) < _FEW:
                is_narrow, values = True, list({row["session_id"] for row in rows})
                clause = f"{session} IN ({_places(values)})"
            else:
                # As an expression the kind uses no index, so a session's rows take one look.
                # With EXISTS, PostgreSQL would join every match before it filled the page.
                of_session = f"tally.session_id = {session} AND tally.kind || '' IN ({_KINDS})"
                clause = f"({select} AND {of_session} LIMIT 1) IS NOT NULL"
            others = "".join(f" OR {column} LIKE ? ESCAPE '!'" for column in own)
            where.require(clause + others, *values, *[pattern] * len(own))

    def _words(self) -> list[str]:
        """The longest comes first, since it is likely to be the rarest."""
        typed = collapsed(self.text or "").split()
        words = dict.fromkeys(part for word in typed for part in wrap(word, WORD_CHARS))
        return sorted(words, key=len, reverse=True)

    def _tallied(self, word: str, pattern: str) -> tuple[str, list[str]]:
        codes = self._codes_worded_with(word)
        in_id = word if _COULD_BE_CHANCE.fullmatch(word) else pattern
        matches = "name LIKE CASE tally.kind WHEN 'id' THEN ? ELSE ? END ESCAPE '!'"
        worded = f" OR name IN ({_places(codes)})" if codes else ""
        return f"({matches}{worded})", [in_id, pattern, *codes]

    def _codes_worded_with(self, word: str) -> list[str]:
        """Tools and Surefoot's own reasons are stored as codes, and shown in a reader's words."""
        services = self.services
        shown = [
            (tool, label)
            for tool in services.tools
            for label in versions(services.tools[tool].label or "")
        ] + [
            (key.removeprefix(f"case_{kind}_"), text)
            for kind in get_args(CaseKind)
            for key, texts in services.phrasebook.texts.items()
            if key.startswith(f"case_{kind}_")
            for text in texts.values()
        ]
        return sorted({code for code, text in shown if word in collapsed(text)})


def _places(values: list[str]) -> str:
    return ", ".join("?" * len(values)) or "NULL"
