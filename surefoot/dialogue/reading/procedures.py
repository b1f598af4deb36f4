"""Answers that only a procedure or a secret calls for. Code alone reads them."""

from surefoot.dialogue.commands import ClearSlot, Command, GiveSecret, Hedge, SetSlots, Start
from surefoot.dialogue.reading.scene import Scene
from surefoot.policies.secrets import HIDDEN, SECRET
from surefoot.text.acts import read_act
from surefoot.text.consent import read_consent
from surefoot.text.punctuation import questions_in


class ProcedureReader(Scene):
    async def answer(self) -> Command | None:
        """The secret or the yes or no that was asked for."""
        return self.secret() or await self._yes_or_no()

    def second_thoughts(self) -> Command | None:
        """After a yes or no, "actually, I'll take it" names no value. That question comes again."""
        position, state = self.tools.position(), self.state
        if position is None or not self.cues(state.input.text).replaces:
            return None
        last = position.last_answered(state.slots)
        return ClearSlot(last.name) if last and last.kind == "boolean" else None

    async def change_of_mind(self) -> Command | None:
        """On a branch, a wish for something else goes back to the question that chose the branch.

        That is a request for the procedure itself, or second thoughts that name no other request.
        """
        from surefoot.dialogue.procedures.branches import branching_slot

        state, text, position = self.state, self.state.input.text, self.tools.position()
        contract = self.services.tools.get(state.intent or "")
        if not (position and state.procedure and contract) or self.models.has("strong_model"):
            return None
        offers = self.asked.offers if self.asked else {}
        is_offered = text.strip().casefold() in map(str.casefold, [*offers, *offers.values()])
        if is_offered or not any(map(str.isalpha, text)):
            return None  # Finding the branch reruns the body for every earlier choice.
        cues, verdict = self.cues(text), read_consent(text, self.languages)
        is_plain = read_act(text, self.languages) or (
            verdict.verdict == "no" and not (verdict.rest or cues.replaces or cues.request)
        )
        if is_plain or not (
            slot := branching_slot(self.services, contract, state.procedure, position)
        ):
            return None
        reading = await self.answers.read(text)
        if reading.slots or reading.problems or reading.intent not in (None, contract.name):
            return None
        return ClearSlot(slot) if cues.replaces or (reading.intent and not cues.question) else None

    async def correction_behind(self) -> Command | None:
        """At an identity check, "sorry, I meant A2" is about the request that waits for it."""
        state, text = self.state, self.state.input.text
        task = next((t for t in state.queued if t.waits_for and t.waits_for == state.intent), None)
        contract = self.tools.get(task.intent or "") if task and task.is_one_call else None
        if not (state.procedure and task and contract) or self.cues(text).question:
            return None
        found = await self.answers.values(contract, text, task.slots)
        if found.slots and not (found.is_unsure or found.problems):
            return Start(contract.name, found.slots, text, cues=self.cues(text))
        return None

    def secret(self) -> Command | None:
        """The answer to a secret's question, if the message holds one."""
        text = self.state.input.text
        if (
            not (self.asked and self.asked.is_secret and HIDDEN in text)
            or self.state.input.is_early
        ):
            return None
        rest = text.replace(HIDDEN, " ")
        if read_act(rest, self.languages) in ("person", "restart", "cancel"):
            return None
        would_write = any(call.confirmed for call in self.state.calls)
        if would_write and read_consent(rest, self.languages).verdict not in ("yes", "other"):
            return Hedge()
        return GiveSecret(is_valid=SECRET in text)

    async def _yes_or_no(self) -> Command | None:
        """Here "no thanks" is an answer, where at any other question it would cancel."""
        state, contract, asked = self.state, self.in_hand, self.asked
        if not (state.procedure and contract and asked):
            return None
        parameter, text = contract.parameters.get(asked.slot or ""), state.input.text
        act = read_act(text, self.languages)
        if parameter is None or parameter.kind != "boolean" or act in ("person", "restart"):
            return None
        name = parameter.name
        said = (await self.answers.values(contract, text, state.slots, name)).slots.get(name)
        # The sentences that lead up to an offer may name the very thing that it is to prevent.
        question = " ".join(questions_in(asked.text)) or asked.text
        consent = read_consent(text, self.languages, question=question)
        if said is None and not (act or consent.rest) and consent.verdict in ("yes", "no"):
            said = consent.verdict == "yes"
        if said and consent.verdict != "yes":  # "Yes, cancel it" does not take an offer to stay.
            return Hedge()
        if said is False and consent.verdict == "change":  # "No, make it Friday" may take it.
            return Hedge()
        return None if said is None else SetSlots(contract.name, {name: said}, text)
