"""A model's work on an open request: its next calls, and at the end its reply."""

import asyncio
from dataclasses import replace

from pydantic import Field

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue import questions, reviewing, table
from surefoot.dialogue.commands import Screened
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.handlers.consent import relay_answer
from surefoot.dialogue.names import names_of
from surefoot.dialogue.prompting import Prompter
from surefoot.dialogue.proposals import take_proposals
from surefoot.dialogue.reading.models import ModelReader
from surefoot.dialogue.reading.requests import RequestReader
from surefoot.dialogue.vetting import Vetting
from surefoot.execution.conditions import screen_message
from surefoot.execution.models import SessionModels
from surefoot.execution.run import Run
from surefoot.jsonable import Json
from surefoot.llm import forms, prompts
from surefoot.llm.client import Answer, Proposal
from surefoot.llm.history import made_up_id
from surefoot.llm.plan_cache import next_calls, shape_of
from surefoot.policies.loops import AGAINST_POLICY, by_model, model_call_id
from surefoot.policies.requests import has_next
from surefoot.state import UNSURE, Call, Frozen, Outcome, Plan, Question, Reading
from surefoot.text.punctuation import asks, without_questions

_SECOND_TRIES = {
    "cut_off": "It was cut off, so be briefer.",
    "malformed": "It had a tool call written as text, so call the tool instead.",
}


class Recalled(Frozen):
    """What the agent has learnt from requests like this one."""

    call: Proposal | None = None
    beside: list[Proposal] = Field(default_factory=list)
    """Further calls that don't depend on it."""
    reflections: list[Json] = Field(default_factory=list)


class Planner:
    """Asks the model, takes its calls, and checks its reply, for the plan in hand."""

    def __init__(self, conversation: Conversation, run: Run) -> None:
        self._conversation, self._run, self._services = conversation, run, run.services
        self._state, self._agenda = conversation.state, conversation.agenda
        self._prompter = Prompter(conversation, run)
        self._vetting = Vetting(conversation, run, self._ask_for_words)

    @property
    def plan(self) -> Plan:
        return self._state.plan or Plan()

    async def advance(self) -> Decision:
        """Make the plan's next move: from the plan cache, or else by asking the model.

        The reviewer reads the customer's message at the same time, and neither sees the other.
        """
        conversation, plan, verdict = self._conversation, self.plan, None
        recalled = await self._recall()
        if plan.reads_message:
            self._agenda.set_plan(plan.but(reads_message=False, doubtful_yes=""))
        if plan.reads_message and (plan.doubtful_yes or self._services.message_conditions):
            answer, verdict, _ = await asyncio.gather(
                self._next_answer(recalled),
                screen_message(self._state, self._run),
                reviewing.review_yes(conversation, self._run, plan.doubtful_yes),
            )
        else:
            answer = await self._next_answer(recalled)
        if verdict:
            self._agenda.drop()
            reason = table.apply(conversation, Screened(verdict)) or verdict.code
            return Decision(verdict="route", reason=reason, by="reviewer")
        if answer.error:
            self._go_on_without_model()
            return Decision(verdict="route", reason="model_unavailable")
        decision = await self._act_on(answer)
        return decision.but(reason="cached_path", by="cache") if recalled.call else decision

    async def deliver_draft(self) -> str:
        """Add the model's reply to the turn, or something true in its place. Returns a reason.

        If the model answers an objection with calls, its plan goes on.
        """
        text, reason = self.plan.draft or "", "reply_supported"
        fault = await self._vetting.fault_in(text)
        if fault and fault.status == "refused":
            again = await self._ask(prompts.objection(fault.message or fault.code))
            if {call.name for call in again.calls} - {forms.END}:
                self._agenda.set_plan(self.plan.but(draft=None))
                await self._act_on(again)
                return "reply_became_calls"
            if again.text:
                self._prompter.keep(again.but(calls=[]))
                text, fault = again.text, await self._vetting.fault_in(again.text)
            reason = "reply_rewritten"
        if fault:
            is_unchecked = fault.status == "failed" and reason == "reply_supported"
            text = await self._vetting.trimmed(fault)
            reason = "reply_trimmed" if text else "template" if is_unchecked else "reply_replaced"
        self._end(succeeded=bool(text))
        self._say(text, reason)
        return reason

    def halt(self, reason: str) -> None:
        """End a plan that the model did not end itself."""
        self._end(succeeded=False)
        if reason in ("repair_failed", "repeated_observation"):
            self._run.recorder.count("halts", reason)
            if not self._tell_what_is_known() or reason == "repair_failed":
                self._ask_for_more(None)

    # Asking

    async def _recall(self) -> Recalled:
        """The next calls of a cached path, or else the mistakes made on similar requests."""
        experience, state = self._services.experience, self._state

        async def act() -> Recalled:
            path = experience.path(shape_of(state)) or []
            most = self._conversation.limits.max_calls_per_step
            if calls := [Proposal(**call) for call in next_calls(path, state)[:most]]:
                return Recalled(call=calls[0], beside=calls[1:])
            return Recalled(reflections=experience.reflections(self.plan.likely_intent))

        return await self._run.ask("experience", "recall", None, Recalled, act)

    async def _next_answer(self, recalled: Recalled) -> Answer:
        if recalled.call:
            return Answer(calls=[recalled.call, *recalled.beside])
        if not self.plan.rounds:
            models, text = SessionModels(self._state, self._run), self._state.request.text
            if group := await models.choose_group(text, self.plan.likely_intent):
                self._agenda.set_plan(self.plan.but(group=group))
        await self._prompter.note_state(recalled.reflections)
        answer = await self._ask()
        fault = _SECOND_TRIES.get(answer.unfinished)
        return await self._ask(prompts.objection(fault)) if fault else answer

    async def _ask(self, note: str = "") -> Answer:
        services, off = self._services, self._services.unavailable(self._state)
        own = [contract.schema for contract in services.tools_of(self.plan.group, but=off)]
        form = services.reading_form_with(off) if off else services.reading_form
        tools = [*own, *(forms.FOR_WRITES if services.writes else ()), form]
        return await self._prompter.ask(tools, note)

    async def _ask_for_words(self, note: str) -> Answer:
        answer = (await self._ask(note)).but(calls=[])
        self._prompter.keep(answer)
        return answer

    def _go_on_without_model(self) -> None:
        services, plan, seen = self._services, self.plan, self._state.request.observations
        has_objection = any(call.outcome.code == AGAINST_POLICY for call in seen)
        if self._state.reply.stand_ins and (plan.is_final or plan.follows_up):
            self._end(succeeded=False)  # Only the words were wanted, and a template has said them.
        elif plan.rounds or has_objection or not (services.intents or services.understanding):
            self._conversation.hand_over("model_unavailable")
        else:
            self._follow(UNSURE.but(ranked=[(plan.likely_intent, 1)] if plan.likely_intent else []))

    # Acting on an answer

    async def _act_on(self, answer: Answer) -> Decision:
        state = self._state
        if form := forms.filled(answer, forms.READING):
            if not self._is_worded_by_model(form):
                return await self._take_reading(form, without_questions(answer.text))
            answer = Answer(calls=[Proposal(name=form.decision, args=form.slots)])
        await self._take_calls(answer)
        reason = "model_called"
        if self.plan.draft is not None:
            # With more work to come the turn won't end at `answer`, so this part is checked now.
            reason = await self.deliver_draft() if has_next(state) else "model_worded"
        is_next = state.calls and not state.question
        return Decision(
            verdict="safety_check" if is_next else "route", reason=reason, by="strong_model"
        )

    def _is_worded_by_model(self, form: forms.ReadingForm) -> bool:
        """A read's result, such as a help article, is not in a language that has no pack."""
        contract = self._services.tools.get(form.decision)
        if contract is None or self._services.has_pack(self._state.language):
            return False
        is_read = contract.read_only and not (contract.is_procedure or form.also)
        is_allowed = self._services.reviewer and not self._services.strict_replies
        return bool(is_read and is_allowed and not contract.missing(form.slots))

    async def _take_reading(self, form: forms.ReadingForm, words: str) -> Decision:
        """Hand the request to the desk or to a person. The model's words go above what follows."""
        conversation, at = self._conversation, len(self._state.reply.lines)
        is_an_answer = form.decision in (forms.AGREES, forms.DECLINES)
        if is_an_answer and (
            reason := relay_answer(conversation, agrees=form.decision == forms.AGREES)
        ):
            decision = Decision(verdict="route", reason=reason, by="strong_model")
        else:
            reader = ModelReader(self._state, self._run)
            decision = self._follow(await reader.from_form(form, "strong_model"))
        if words:
            if fault := await self._vetting.fault_in(words, confirming=True):
                self._prompter.keep(Answer(text=words))
            conversation.reply.add_words(await self._vetting.mended(words, fault), at=at)
        return decision

    def _follow(self, reading: Reading) -> Decision:
        """End the plan with a reading of the request, which goes through the table."""
        self._agenda.set_plan(None)
        reader, text = RequestReader(self._state, self._run), self._state.request.text
        command = (
            reader.understand(reading, text) if reading.is_clear else reader.unclear(reading, text)
        )
        reason = table.apply(self._conversation, command) or "not_understood"
        return replace(command, reading=reading).decision(reason)

    async def _take_calls(self, answer: Answer) -> None:
        """Put a model's calls on the agenda. With none for the backend, its words are the draft."""
        number, most = len(self.plan.rounds), self._services.limits.max_calls_per_step
        turn = self._run.recorder.turn
        # One call past the cap is kept, to carry the error. The rest are as if never made.
        proposals = {
            model_call_id(number, at): call.but(id=call.id or made_up_id(turn, number, at))
            for at, call in enumerate(answer.calls[: most + 1])
        }
        self._prompter.keep(answer.but(calls=list(proposals.values())), list(proposals))
        names = [call.name for call in proposals.values()]
        rounds = [*self.plan.rounds, {"tools": names}] if names else self.plan.rounds
        is_reply = set(names) <= {forms.END, forms.WITHDRAW} and (answer.text or not names)
        plan = self.plan.but(rounds=rounds, is_final=forms.END in names and not is_reply)
        self._agenda.set_plan(plan.but(draft=answer.text) if is_reply else plan)
        take_proposals(self._conversation, proposals)
        if any(map(self._services.is_write, self._state.calls)):
            await self._name_ids()
            await self._introduce_writes(without_questions(answer.text))

    async def _name_ids(self) -> None:
        """Keep with each new write the names of its ids, so that its wording never changes."""
        results = await self._prompter.results()
        calls = [
            call if call.asked else call.with_consent(names=names_of(call.args, results))
            for call in self._state.calls
        ]
        self._agenda.set_calls(calls)

    async def _introduce_writes(self, words: str) -> None:
        """Check the words that go above the confirmation, while the reviewer reads the writes."""
        state, tools = self._state, self._services.tools
        if not words:
            return
        checking = self._vetting.fault_in(words, confirming=True)
        # A write behind a read or a needed step is reviewed later, when their results are known.
        if all(
            call.tool in self._services.writes and not tools[call.tool].needs
            for call in state.calls
        ):
            reading = reviewing.review_writes(self._conversation, self._run)
            fault, _ = await asyncio.gather(checking, reading)
        else:
            fault = await checking
        if any(call.review.policy == "objected" for call in state.calls):
            return
        words = await self._vetting.mended(words, fault)
        asking = [c for c in state.calls if c.tool in tools and tools[c.tool].asks_for_consent]
        if first := next((call for call in asking if not call.confirmed), None):
            ahead = state.calls[: state.calls.index(first)]
            told = {"preface": words, "is_preface_early": any(map(self._services.is_write, ahead))}
            calls = [c.with_consent(**told) if c is first else c for c in state.calls]
            self._agenda.set_calls(calls)
        else:  # No question is coming for these words to stand above.
            self._conversation.reply.add_words(words)

    # Ending

    def _end(self, *, succeeded: bool) -> None:
        self._services.experience.learn(self._state, self._services.tools, succeeded=succeeded)
        self._agenda.set_plan(None)

    def _say(self, text: str, reason: str) -> None:
        conversation, state = self._conversation, self._state
        if text:
            conversation.reply.add_words(text)
            if not state.queued:
                conversation.memory.progress()
                if asks(text):
                    questions.put(conversation, Question(kind="model"))
        elif not (state.handoff or self._tell_what_is_known()):
            has_looked = any(outcome.status == "ok" for outcome in self._outcomes())
            self._ask_for_more("cannot_vouch" if reason == "reply_replaced" or has_looked else None)

    def _outcomes(self) -> list[Outcome]:
        return [seen.outcome for seen in by_model(self._state.request.observations)]

    def _tell_what_is_known(self) -> bool:
        """Say how the plan's reads ended. A result is told only through its tool's template."""
        conversation = self._conversation
        for seen in by_model(self._state.request.observations):
            outcome, contract = seen.outcome, conversation.tools.get(seen.tool)
            if not (contract and contract.read_only):
                continue
            if outcome.status == "ok":
                call = Call(id=seen.call_id, tool=seen.tool, args=seen.args)
                conversation.reply.add_once(conversation.wording.own_reply(call, outcome.result))
            elif outcome.status in ("refused", "failed"):
                conversation.reply.add_once(outcome.message)
        return bool(self._state.reply.lines)

    def _ask_for_more(self, apology: str | None) -> None:
        conversation, state = self._conversation, self._state
        if apology or state.queued:
            conversation.reply.say(apology or "not_understood")
        if not state.queued:  # Otherwise, the question that was put aside comes next.
            asked = [outcome.message for outcome in self._outcomes() if outcome.status == "invalid"]
            text = next(filter(None, reversed(asked)), conversation.wording("say_more"))
            questions.put(conversation, Question(kind="open", text=text))
