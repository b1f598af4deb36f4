"""When an agent has a planner, the local reader acts alone only on what it has wholly read."""

from collections.abc import Sequence

from surefoot.local.values_in_view import ValueScene
from surefoot.state import Reading
from surefoot.text.acts import read_act
from surefoot.text.writing import split_words
from surefoot.tools.contract import Contract

_SURE = 0.8
_SPARE_WORDS = 4
"""A clause may be this much longer than a tool's longest example. More words say something more."""


class FastPath(ValueScene):
    async def covers(self, text: str, requests: Sequence[Reading]) -> bool:
        """Whether every clause is a sure request, one of a request's values, or a courtesy."""
        if not all(request.intent for request in requests):
            return False
        if len(clauses := self._intents.clauses(text)) == 1:
            first = requests[0]
            return self._is_sure(first, self.tools[first.intent or ""], first.rest)
        contracts = [self.tools[name] for name in {request.intent or "" for request in requests}]
        for clause in clauses:
            if not await self._is_read(clause, contracts):
                return False
        return True

    async def _is_read(self, clause: str, contracts: Sequence[Contract]) -> bool:
        if read_act(clause, self.languages) in ("greet", "thanks", "goodbye"):
            return True
        for contract in contracts:
            found = await self.values_in(contract, clause, {}, asks_host=False)
            if found.is_bare or self._is_sure(
                (await self._requests(clause))[0], contract, found.rest
            ):
                return True
        return False

    def _is_sure(self, reading: Reading, contract: Contract, words: str) -> bool:
        def length(text: str) -> int:
            return sum(map(str.isalnum, split_words(text, self.languages).words))

        if any(map(str.isdigit, words)):  # A number that no slot took may change the meaning.
            return False
        is_short = length(words) <= max(map(length, contract.examples), default=0) + _SPARE_WORDS
        return reading.intent == contract.name and reading.confidence >= _SURE and is_short
