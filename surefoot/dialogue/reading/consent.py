"""Reading the answer to a confirmation. Code takes a plain yes or no, and can stop any other."""

from surefoot.dialogue.commands import Command, Hedge, NearYes, No, OpenQuestion, SetSlots, Yes
from surefoot.dialogue.reading.models import ModelReader
from surefoot.dialogue.reading.requests import RequestReader
from surefoot.dialogue.reading.scene import Scene
from surefoot.dialogue.reading.tiers import interpret
from surefoot.execution.run import Run
from surefoot.policies.consent import why_no_consent
from surefoot.policies.repeats import same_values
from surefoot.state import AgentState, Pending, Plan, Request
from surefoot.text.consent import read_consent


class ConsentReader(Scene):
    def __init__(self, state: AgentState, run: Run, shown: Pending) -> None:
        super().__init__(state, run)
        self._shown, self._text = shown, state.input.text
        # Naming one of several writes may mean that one alone, so only a model can read that.
        is_one = len(shown.calls) <= 1
        self._consent = consent = read_consent(
            self._text,
            self.languages,
            question=shown.summary if is_one else "",
            args=shown.args if is_one else {},
            tool=shown.tool or "",
            writes=len(shown.calls),
        )
        self.is_an_answer = consent.verdict in ("yes", "no", "unclear") or consent.near_yes
        self.wants_a_change = consent.verdict == "change"

    async def answer(self) -> Command | None:
        """A yes, a no or a hedge. `None` if the message may be about something else."""
        verdict = self._consent.verdict
        if verdict == "yes" and not await self._is_vetoed():
            return Yes(self.state.input.pending_id, await self._rest())
        may_edit = verdict in ("no", "unclear") and self.in_hand and not self.is_planners_write
        if may_edit and await self.answers.mends(self._text):
            return None
        if verdict == "no":
            return No(await self._rest())
        if self.is_an_answer and (doubtful := await self.for_review()):
            return doubtful
        return Hedge() if verdict == "unclear" else None

    async def near_yes(self, command: Command) -> NearYes | None:
        """The message as a possible yes, once no reader has found anything new in it."""
        known = self.state.request.values
        is_restated = (
            isinstance(command, SetSlots)
            and same_values(self.tools[command.intent], known | command.slots, known)
            and not (command.problems or command.later)
        )
        is_unread = isinstance(command, OpenQuestion) and not command.then_person
        if (is_unread or is_restated) and (doubtful := await self.for_review()):
            return doubtful
        if self._consent.near_yes and (command.is_miss or is_restated):
            return NearYes(to_model=self.models.has("strong_model"))
        return None

    async def for_review(self, *, vetoes: bool = True) -> NearYes | None:
        """The message for the reviewer and the planner to read, unless code has to stop it.

        A pack's `vetoes` hold only in its own language.
        """
        state, shown = self.state, self._shown
        has_readers = self.services.reviewer and self.models.has("strong_model")
        if not has_readers or self.services.strict_consent or state.may_answer_earlier_question:
            return None
        if why_no_consent(state, state.input.pending_id) or not self._text.strip():
            return None
        replies = [turn.reply for turn in (await self.run.effects.past()).turns[-1:]]
        screen = next((reply for reply in replies if shown.summary in reply), shown.summary)
        writes = shown.calls or [shown]
        consent = read_consent(
            self._text,
            self.languages,
            question=screen,
            args={
                f"{name} {position or ''}".strip(): value
                for position, write in enumerate(writes)
                for name, value in write.args.items()
            },
            tool=" ".join(dict.fromkeys(write.tool or "" for write in writes)),
            writes=len(writes),
        )
        is_stopped = (vetoes and consent.is_opposed) or await self._is_vetoed()
        return None if is_stopped else NearYes(to_model=True, question=screen)

    async def _rest(self) -> list[Request]:
        """The requests that follow a yes or a no in the same message."""
        state, shown, rest = self.state, self._shown, self._consent.rest
        if not rest:
            return []
        # It is read as a message of its own, with nothing in hand that it could correct.
        request = state.request.but(calls=[], slots={}, intent=None, procedure=None)
        idle = state.but(request=request, waiting=state.waiting.but(question=None))
        reading, cues = await interpret(idle, self.run, rest), self.cues(rest)
        if not reading.is_clear and self.models.has("strong_model"):
            return [Request(text=rest, plan=Plan(likely_intent=reading.likely_intent))]
        is_no, asks = self._consent.verdict == "no", cues.question or cues.request
        is_write = reading.intent in self.services.writes
        is_other_write = is_write and reading.intent != shown.tool
        if is_no and not (asks or reading.act or reading.slots or is_other_write):
            return []  # It is the reason for the no, as in "no, keep the order".
        if reading.intent:
            # A question after a yes, or a request after a no, is about the same order.
            is_related = (is_no or not is_write) and reading.intent != shown.tool
            if is_related and not (cues.widens or reading.problems):
                ids = self.services.ids_among(shown.tool, shown.args)
                reading = reading.but(slots=ids | reading.slots)
            return RequestReader(self.state, self.run).tasks([reading, *reading.also], rest)
        if reading.act == "person":
            return [Request(text=rest, wants_person=True)]
        return [Request(text=rest)] if asks and not reading.act else []

    async def _is_vetoed(self) -> bool:
        """The host's understanding may take a yes for a change or a no, and never the reverse."""
        shown, contract = self._shown, self.tools.get(self._shown.tool or "")
        if self.services.understanding is None or contract is None:
            return False
        reading = await ModelReader(self.state, self.run).ask_custom(self._text)
        if reading.act in ("cancel", "restart"):
            return True
        if reading.intent not in (None, contract.name) or self._consent.rest:
            return False
        is_same = same_values(contract, shown.args, shown.args | reading.slots)
        return not is_same or bool(reading.problems)
