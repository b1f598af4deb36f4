"""A WHERE clause, built from the filters that a caller has given."""

import re
from typing import Any


class Where:
    """Prints as SQL. Every value goes into `params`, so what users type stays text."""

    def __init__(self) -> None:
        self._clauses = ["1 = 1"]
        self.params: list[Any] = []

    def __str__(self) -> str:
        return f"WHERE {' AND '.join(self._clauses)}"

    def add(self, clause: str, value: Any) -> None:
        """Require a clause, with the value at each `?`, unless the value is `None`."""
        if value is not None:
            self._clauses.append(f"({clause})")
            self.params += [value] * clause.count("?")

    def search(self, text: str | None, *columns: str) -> None:
        """Require each word of a text, as part of any of these columns."""
        clause = " OR ".join(f"lower({column}) LIKE lower(?) ESCAPE '!'" for column in columns)
        for word in (text or "").split():
            self.add(clause, "%" + re.sub("[!%_]", r"!\g<0>", word) + "%")
