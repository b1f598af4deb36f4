"""The order in which a customer's message is read: as an answer, a remark, then a request."""

from collections.abc import AsyncIterator
from dataclasses import replace

from surefoot.dialogue.commands import (
    AnswerStaff,
    ClearSlot,
    Command,
    GiveSecret,
    Hedge,
    Person,
    SetSlots,
    SmallTalk,
    Start,
)
from surefoot.dialogue.reading.consent import ConsentReader
from surefoot.dialogue.reading.reader import Reader, Understood
from surefoot.dialogue.reading.requests import RequestReader
from surefoot.dialogue.reading.tiers import interpret
from surefoot.dialogue.table import REMARKS
from surefoot.understanding.consent import read_consent
from surefoot.understanding.secrets import HIDDEN, SECRET
from surefoot.understanding.talk import read_act, read_remark


class MessageReader(Reader):
    async def read(self) -> AsyncIterator[Understood]:
        """What the message may mean, likeliest first."""
        state, run, text = self.state, self.run, self.state.input.text
        consent = ConsentReader(state, run, shown) if (shown := state.pending_confirm) else None
        if self._answers_staff(consent):
            yield Understood(AnswerStaff())
        if answer := self._secret() or await self._yes_or_no():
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
        yield understood

    def _secret(self) -> Command | None:
        """The secret that was asked for, unless the rest of the message takes it back."""
        text = self.state.input.text
        if not (self.asked and self.asked.is_secret and HIDDEN in text):
            return None
        rest = text.replace(HIDDEN, " ")
        if read_act(rest, self.languages) in ("person", "restart", "cancel"):
            return None
        would_write = any(call.confirmed for call in self.state.calls)
        if would_write and read_consent(rest, self.languages).verdict not in ("yes", "other"):
            return Hedge()
        return GiveSecret(is_valid=SECRET in text)

    async def _yes_or_no(self) -> Command | None:
        """The answer to a procedure's yes-or-no question, where "no thanks" is not to cancel it."""
        state, contract, slot = self.state, self.in_hand, self.asked and self.asked.slot
        parameter = contract.parameters.get(slot or "") if contract and state.procedure else None
        if contract is None or parameter is None or parameter.kind != "boolean":
            return None
        text, name = state.input.text, parameter.name
        act = read_act(text, self.languages)
        if act in ("person", "restart"):
            return None
        said = (await self.values_in(contract, text, state.slots, name)).values.get(name)
        consent = read_consent(text, self.languages, question=self.asked.text if self.asked else "")
        if said is None and not (act or consent.rest) and consent.verdict in ("yes", "no"):
            said = consent.verdict == "yes"
        if said and consent.verdict != "yes":  # "Yes, cancel it" does not take an offer to stay.
            return Hedge()
        return None if said is None else SetSlots(contract.name, {name: said}, text)

    def _answers_staff(self, consent: ConsentReader | None) -> bool:
        """Whether staff asked something, or else wrote what a yes or a no may be meant for."""
        state = self.state
        if state.staff_wrote != "statement" or not self.asked:
            return state.staff_wrote == "question"
        if consent:
            return consent.is_an_answer
        return read_consent(state.input.text, self.languages).verdict in ("yes", "no")


def _taken_back(command: Command) -> str | None:
    """The slot that "the address is wrong" names, if that is all that the message does."""
    if not isinstance(command, SetSlots) or command.slots or command.later:
        return None
    codes = [problem.code for problem in command.problems]
    return command.problems[0].slot if codes == ["withdrawn"] else None
