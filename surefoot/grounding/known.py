"""The evidence of one check, indexed when it is first needed."""

from functools import cached_property

from surefoot.grounding.contents import codes, instruction_codes
from surefoot.grounding.evidence import Evidence
from surefoot.grounding.records import Source
from surefoot.grounding.words import Lexicon


class Known:
    def __init__(self, evidence: Evidence, lexicon: Lexicon) -> None:
        self.evidence = evidence
        self.lexicon = lexicon

    @cached_property
    def sources(self) -> list[Source]:
        """Newest first."""
        return [Source(fact, self.lexicon) for fact in reversed(self.evidence.facts)]

    @cached_property
    def names(self) -> set[str]:
        return {name for source in self.sources for name in source.names}

    def writer_of(self, code: str) -> str | None:
        """The host or the customer, if either wrote this id."""
        return next((who for who, written in self._codes if code in written), None)

    @cached_property
    def _codes(self) -> list[tuple[str, frozenset[str]]]:
        return [
            ("host", instruction_codes(self.evidence.instructions)),
            *(("host", codes(text)) for text in self.evidence.given),
            *(("customer", codes(text)) for text in self.evidence.said),
        ]

    @cached_property
    def texts(self) -> list[tuple[str, str]]:
        """What was written rather than returned, with who wrote it."""
        given, said = self.evidence.from_host, self.evidence.said
        return [("host", text) for text in given] + [("customer", text) for text in said]
