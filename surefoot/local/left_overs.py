"""Clauses beside a request that no tool's examples cover, as in "... and fix my address"."""

from collections.abc import Sequence

from surefoot.local.values_in_view import ValueScene
from surefoot.state import Reading
from surefoot.text.acts import read_act
from surefoot.text.folding import collapsed
from surefoot.text.writing import split_words

_WORDS_OF_A_REQUEST = 3


class LeftOvers(ValueScene):
    async def weigh(
        self, parts: Sequence[Reading], requests: Sequence[Reading]
    ) -> tuple[list[Reading], bool]:
        """The parts that the requests leave unanswered, and whether a model should read it all.

        A question can be answered apart. Any other clause may bear on the request itself.
        """
        unanswered, is_unsure = [], False
        for part in parts:
            if part.confidence and self.cues(part.text).question:
                unanswered.append(part)
            elif not await self._is_accounted_for(part.text, requests):
                is_unsure = True
                if part.confidence and self._stands_alone(part.text, requests):
                    unanswered.append(part)
        return unanswered, is_unsure

    def _stands_alone(self, text: str, requests: Sequence[Reading]) -> bool:
        """Whether it is long enough to ask for something, and none of the values came from it."""
        is_long = len(split_words(text, self.languages).words) >= _WORDS_OF_A_REQUEST
        return is_long and any(collapsed(text) in collapsed(reading.rest) for reading in requests)

    async def _is_accounted_for(self, text: str, requests: Sequence[Reading]) -> bool:
        """Whether it is only a courtesy, or only values, as "and olives" is."""
        if read_act(text, self.languages) in ("greet", "thanks", "goodbye", "help"):
            return True
        for reading in requests:
            contract = self.tools[reading.intent or ""]
            found = await self.values_in(contract, text, {}, asks_host=False)
            if found.is_bare and found.values:
                return True
        return False
