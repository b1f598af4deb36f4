"""The evidence of one check, indexed when it is first needed."""

from functools import cached_property

from surefoot.grounding.contents import codes, instruction_codes, name_roles
from surefoot.grounding.effects import PAYMENT, PAYOUT, Effect, Purpose, effects_of, purpose
from surefoot.grounding.evidence import Evidence
from surefoot.grounding.records import Source
from surefoot.grounding.words import Lexicon


class Known:
    def __init__(self, evidence: Evidence, lexicon: Lexicon) -> None:
        self.evidence, self.lexicon = evidence, lexicon
        self.writes = {tool: purpose(tool, text, lexicon) for tool, text in evidence.writes.items()}
        self.write_verbs = {verb for write in self.writes.values() for verb in write.verbs}
        self.actions = {PAYMENT, PAYOUT, *lexicon.follows, *self.write_verbs}
        # What was written rather than returned, after who wrote it.
        self.texts = [("host", text) for text in evidence.from_host]
        self.texts += [("customer", text) for text in evidence.said]

    @cached_property
    def sources(self) -> list[Source]:
        """The facts, newest first."""
        return [Source(fact, self.lexicon) for fact in reversed(self.evidence.facts)]

    @cached_property
    def effects(self) -> list[Effect]:
        return [e for s in self.sources for e in effects_of(s, self.purpose_of(s.fact.tool))]

    @cached_property
    def names(self) -> set[str]:
        return {name for source in self.sources for name in source.names}

    @cached_property
    def details(self) -> set[str]:
        """The values of the results' fields, other than their statuses."""
        records = (record for source in self.sources for record in source.records)
        return {
            value.lower()
            for record in records
            for key, value in record.fields.items()
            if isinstance(value, str) and key
            if name_roles(key, self.lexicon).isdisjoint(("status", "kind"))
        }

    def purpose_of(self, tool: str) -> Purpose:
        """What a tool does. A tool that is no write is known by its name alone."""
        return self.writes.get(tool) or purpose(tool, "", self.lexicon)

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
