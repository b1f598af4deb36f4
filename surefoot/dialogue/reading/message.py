"""The order in which a customer's message is read: as an answer, a remark, then a request."""

from collections.abc import AsyncIterator
from dataclasses import replace

from surefoot.dialogue.commands import AnswerStaff, Person, SmallTalk, Start
from surefoot.dialogue.reading.consent import ConsentReader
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
        if consent and consent.wants_a_change:
            if faulted := consent.faulted_slot(heard):
                understood = Understood(faulted, heard)
            elif isinstance(command := understood.command, Start) and not command.cues.adds:
                understood = Understood(replace(command, replaces=True), heard)
        yield understood

    def _answers_staff(self, consent: ConsentReader | None) -> bool:
        """Whether staff asked something, or else wrote what a yes or a no may be meant for."""
        state = self.state
        if state.staff_wrote != "statement" or not self.asked:
            return state.staff_wrote == "question"
        if consent:
            return consent.is_an_answer
        return read_consent(state.input.text, self.languages).verdict in ("yes", "no")
