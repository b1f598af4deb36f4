"""The last reply rule: the reviewer reads what code is not sure of."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from surefoot.execution.conditions import first_that_holds
from surefoot.execution.run import Run
from surefoot.state import AgentState, Outcome
from surefoot.text.language import Language
from surefoot.text.writing import is_outside_packs
from surefoot.tools.verdicts import Condition


@dataclass(frozen=True)
class Reviewed:
    """`is_harmless` says whether code is sure of a reply, in a language with a pack."""

    is_harmless: Callable[[str, Sequence[Language]], bool]
    conditions: Sequence[Condition]
    name = "reviewed"

    async def judge(
        self, state: AgentState, run: Run, text: str, *, confirming: bool = False
    ) -> Outcome | None:
        if not self.conditions:
            return await self._untruth(state, run, text)
        holding = first_that_holds(state, run, self.conditions, text, with_record=True)
        found = await asyncio.gather(holding, self._untruth(state, run, text))
        return found[0] or found[1]

    async def _untruth(self, state: AgentState, run: Run, text: str) -> Outcome | None:
        languages = run.services.languages_from(state.language)
        has_pack = languages[0].code == state.language and languages[0].has("claims")
        # The customer may have written in a language that nobody could name.
        texts = (state.input.text, text)
        has_pack = has_pack and not all(is_outside_packs(each, languages) for each in texts)
        if has_pack and self.is_harmless(text, languages):
            return None
        reviewer = run.services.reviewer
        opinion = await reviewer.ask(state, run, "reply", [text]) if reviewer else None
        if opinion is None or opinion.error:
            # Code has found nothing, which counts only in a language that code can read.
            return None if has_pack else Outcome(status="failed", code="unreadable")
        if opinion.objects_to:
            return Outcome(status="refused", code="reviewer", message=opinion.objection)
        return None
