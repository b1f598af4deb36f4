"""The order in which a customer's message is read: as an answer, a remark, then a request."""

from collections.abc import AsyncIterator
from dataclasses import replace

from surefoot.dialogue.commands import (
    AnswerStaff,
    ClearSlot,
    Command,
    Crossed,
    OpenQuestion,
    Person,
    SetSlots,
    SmallTalk,
    Start,
    Unclear,
)
from surefoot.dialogue.reading.consent import ConsentReader
from surefoot.dialogue.reading.procedures import ProcedureReader
from surefoot.dialogue.reading.reader import Reader, Understood
from surefoot.dialogue.reading.requests import RequestReader
from surefoot.dialogue.reading.tiers import interpret
from surefoot.dialogue.table import REMARKS
from surefoot.understanding.consent import read_consent
from surefoot.understanding.talk import read_remark


class MessageReader(Reader):
    async def read(self) -> AsyncIterator[Understood]:
        """What the message may mean, likeliest first."""
        state, run, text = self.state, self.run, self.state.input.text
        consent = ConsentReader(state, run, shown) if (shown := state.pending_confirm) else None
        if self._answers_staff(consent):
            yield Understood(AnswerStaff())
        if state.may_answer_earlier_question and self._is_yes_or_no(consent):
            yield Understood(Crossed())
        in_procedure = ProcedureReader(state, run)
        if answer := await in_procedure.answer():
            yield Understood(answer)
        if consent and (answer := await consent.answer()):
            yield Understood(answer)
        if self.asked and self.asked.offers_person:
            offer = read_consent(text, self.languages)
            if offer.verdict == "yes":
                yield Understood(Person("offer_accepted"))
            if offer.verdict == "no" and not offer.rest:
                yield Understood(SmallTalk("declines_person"))
        if remark := read_remark(text, self.languages, REMARKS):
            yield Understood(SmallTalk(remark))
        heard = await interpret(state, run, text)
        understood = RequestReader(state, run).understand(heard, text)
        if consent and (near_yes := consent.near_yes(understood)):
            understood = Understood(near_yes, heard)
        elif slot := _taken_back(command := understood.command):
            understood = Understood(ClearSlot(slot), heard)
        elif (
            consent
            and consent.wants_a_change
            and isinstance(command, Start)
            and not command.cues.adds
        ):
            understood = Understood(replace(command, replaces=True), heard)
        is_unread = isinstance(understood.command, Unclear | OpenQuestion)
        if is_unread and (
            repair := await in_procedure.correction_behind() or in_procedure.second_thoughts()
        ):
            understood = Understood(repair, heard)
        yield understood

    def _answers_staff(self, consent: ConsentReader | None) -> bool:
        """Whether staff asked something, or else wrote what a yes or a no may be meant for."""
        state = self.state
        if state.staff_wrote != "statement" or not self.asked:
            return state.staff_wrote == "question"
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
