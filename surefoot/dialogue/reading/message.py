"""The order in which a customer's message is read: as an answer, a remark, then a request."""

from collections.abc import AsyncIterator
from dataclasses import replace

from surefoot.dialogue.commands import (
    AnswerStaff,
    ClearSlot,
    Command,
    Crossed,
    No,
    Person,
    SetSlots,
    SmallTalk,
    Start,
    Unclear,
    Yes,
)
from surefoot.dialogue.reading.consent import ConsentReader
from surefoot.dialogue.reading.procedures import ProcedureReader
from surefoot.dialogue.reading.requests import RequestReader
from surefoot.dialogue.reading.scene import Scene
from surefoot.dialogue.reading.tiers import interpret
from surefoot.dialogue.table import REMARKS
from surefoot.execution.translating import LanguageReading
from surefoot.state import Reading
from surefoot.text.acts import read_remark
from surefoot.text.consent import read_consent
from surefoot.text.mail import is_automatic

_PARTINGS = ("thanks", "goodbye")


class MessageReader(Scene):
    async def read(self) -> AsyncIterator[Command]:
        """What the message may mean, likeliest first."""
        state, run, text = self.state, self.run, self.state.input.text
        consent = ConsentReader(state, run, shown) if (shown := state.pending_confirm) else None
        if self._answers_staff(consent):
            yield AnswerStaff()
        if state.input.is_early and self.asked:
            async for command in self._before_the_question():
                yield command
            return
        if not self.models.has("strong_model") and is_automatic(text, self.languages):
            yield Unclear(text, is_vague=True, is_miss=True)
        if state.may_answer_earlier_question and self._is_yes_or_no(consent):
            yield Crossed()
        is_in_procedure = state.procedure or (self.asked and self.asked.is_secret)
        if is_in_procedure and (answer := await ProcedureReader(state, run).answer()):
            yield answer
        answer = await consent.answer() if consent else None
        remark = read_remark(text, self.languages, REMARKS)
        if state.procedure and not (remark or isinstance(answer, Yes)):
            answer = await ProcedureReader(state, run).change_of_mind() or answer
        if answer:
            yield answer
        if self.asked and self.asked.offers_person:
            offer = read_consent(text, self.languages)
            if offer.verdict == "yes":
                yield Person("offer_accepted")
            if offer.verdict == "no" and not offer.rest:
                yield SmallTalk("declines_person")
        if remark and not self.is_the_value(text, remark):
            yield SmallTalk(remark)
        reading = await interpret(state, run, text)
        yield replace(await self._request(reading, consent), reading=reading)

    async def _before_the_question(self) -> AsyncIterator[Command]:
        """The message as its sender meant it, with no question on the screen."""
        state, text = self.state, self.state.input.text
        said = read_consent(text, self.languages)
        if said.verdict in ("yes", "no") and not (said.rest or self.act_in(text)):
            yield Crossed()
        async for command in self._with_no_question().read():
            is_idle_talk = isinstance(command, Unclear) and not command.cues.question
            if isinstance(command, Yes | No):
                yield Crossed()
            yield Crossed(is_yes_or_no=False) if is_idle_talk and state.is_busy else command

    def _with_no_question(self) -> "MessageReader":
        waiting = self.state.waiting.but(question=None, confirmation=None)
        return MessageReader(self.state.but(waiting=waiting), self.run)

    async def read_foreign(self, heard: LanguageReading) -> AsyncIterator[Command]:
        """The same where no pack's rules apply. Models read it, and a yes takes two of them."""
        state, run, text = self.state, self.run, self.state.input.text
        shown = state.pending_confirm
        is_about_something = self.asked or state.is_busy or heard.remark in ("person", "restart")
        remark = heard.remark if is_about_something else None
        if state.waiting.staff_wrote == "question" or (state.waiting.staff_wrote and shown):
            yield AnswerStaff()
        if state.input.is_early and self.asked:
            if remark == "no":
                yield Crossed()
            async for command in self._with_no_question().read_foreign(heard):
                yield command
            return
        if state.may_answer_earlier_question and (shown or remark == "no") and remark != "person":
            yield Crossed()
        secret = ProcedureReader(state, run).secret()
        if remark == "no":
            if shown or (self.asked and self.asked.is_secret and state.calls):
                yield No()
        elif remark in ("cancel", "restart", "person"):
            if remark != "cancel" or not self.answers_model:
                yield RequestReader(state, run).understand(Reading(act=remark), "")
        elif remark and not secret:
            yield SmallTalk(remark)
        if secret:
            yield secret
        if shown and (doubtful := await ConsentReader(state, run, shown).for_review(vetoes=False)):
            yield doubtful
        reading = await interpret(state, run, text, is_foreign=True)
        yield RequestReader(state, run).understand(reading, text)

    async def _request(self, reading: Reading, consent: ConsentReader | None) -> Command:
        command = RequestReader(self.state, self.run).understand(reading, self.state.input.text)
        if consent and (near_yes := await consent.near_yes(command)):
            return near_yes
        if slot := _taken_back(command):
            return ClearSlot(slot)
        if consent and consent.wants_a_change and isinstance(command, Start):
            return replace(command, replaces=not command.cues.adds)
        if self.state.procedure and isinstance(command, Unclear):
            repairs = ProcedureReader(self.state, self.run)
            return await repairs.correction_behind() or repairs.second_thoughts() or command
        return command

    def _answers_staff(self, consent: ConsentReader | None) -> bool:
        """Whether staff asked something, or else wrote what a yes or a no may be meant for."""
        state = self.state
        may_be_talk = not (state.cases or (consent and consent.is_an_answer))
        if state.waiting.staff_wrote and may_be_talk and self.act_in(state.input.text) in _PARTINGS:
            return False  # It is not worth a new case.
        if state.waiting.staff_wrote != "statement" or not self.asked:
            return state.waiting.staff_wrote == "question"
        return self._is_yes_or_no(consent)

    def _is_yes_or_no(self, consent: ConsentReader | None) -> bool:
        if consent:
            return consent.is_an_answer
        return read_consent(self.state.input.text, self.languages).verdict in ("yes", "no")


def _taken_back(command: Command) -> str | None:
    """The slot that "the address is wrong" names, if that is all that the message does."""
    if not isinstance(command, SetSlots) or command.slots or command.later:
        return None
    codes = [problem.code for problem in command.problems]
    return command.problems[0].slot if codes == ["withdrawn"] else None
