"""A model's work on an open request: its next calls, and at the end its reply."""

from pydantic import Field

from surefoot.dialogue import questions
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.prompting import Prompter
from surefoot.dialogue.proposals import take_proposals
from surefoot.execution.models import SessionModels
from surefoot.execution.run import Run
from surefoot.jsonable import Json
from surefoot.llm import forms, prompts
from surefoot.llm.client import Answer, Proposal
from surefoot.llm.finished import is_other_language
from surefoot.llm.plan_cache import next_calls, shape_of
from surefoot.policies.loops import by_model, model_call_id
from surefoot.state import Call, Frozen, Outcome, Plan, Question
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
        self._conversation, self._state, self._run, self._services = (
            conversation,
            conversation.state,
            run,
            run.services,
        )
        self._prompter = Prompter(conversation, run)
        self._languages = run.services.languages_from(conversation.state.language)

    @property
    def plan(self) -> Plan:
        return self._state.plan or Plan()

    async def recall(self) -> Recalled:
        """The next calls of a cached path, or else the mistakes made on similar requests."""
        experience, state = self._services.experience, self._state

        async def act() -> Recalled:
            path = experience.path(shape_of(state)) or []
            most = self._conversation.limits.max_calls_per_step
            if calls := [Proposal(**call) for call in next_calls(path, state)[:most]]:
                return Recalled(call=calls[0], beside=calls[1:])
            return Recalled(reflections=experience.reflections(self.plan.likely_intent))

        return await self._run.ask("experience", "recall", None, Recalled, act)

    async def ask(self, lessons: list[Json]) -> Answer:
        """Ask the strong model for its next move."""
        state = self._state
        if not self.plan.rounds:
            group = await SessionModels(state, self._run).choose_group(
                state.request.text, self.plan.likely_intent
            )
            self._conversation.agenda.set_plan(self.plan.but(group=group))
        await self._prompter.note_state(lessons)
        answer = await self._prompter.ask(self._tools())
        if fault := _SECOND_TRIES.get(answer.unfinished):
            answer = await self._prompter.ask(self._tools(), prompts.objection([fault]))
        return answer

    async def take(self, answer: Answer) -> None:
        """Put a model's calls on the agenda. With none for the backend, its words are the draft."""
        number, most = len(self.plan.rounds), self._services.limits.max_calls_per_step
        turn = self._run.recorder.turn
        # One call past the cap is kept, to carry the error. The rest are as if never made.
        proposals = {
            model_call_id(number, at): call.but(id=call.id or f"call_{turn}_{number}_{at}")
            for at, call in enumerate(answer.calls[: most + 1])
        }
        self._prompter.keep(answer.but(calls=list(proposals.values())), list(proposals))
        names = [call.name for call in proposals.values()]
        rounds = [*self.plan.rounds, {"tools": names}] if names else self.plan.rounds
        is_reply = set(names) <= {forms.END, forms.WITHDRAW} and (answer.text or not names)
        plan = self.plan.but(rounds=rounds, is_final=forms.END in names and not is_reply)
        self._conversation.agenda.set_plan(plan.but(draft=answer.text) if is_reply else plan)
        has_write = not self._services.writes.isdisjoint(names)
        preface = await self._preface(answer.text) if has_write else ""
        if not self._state.handoff:
            take_proposals(self._conversation, proposals, preface)

    async def deliver_draft(self) -> str:
        """Add the model's reply to the turn, or something true in its place. Returns a reason."""
        conversation, state = self._conversation, self._state
        text, reason = await self._vetted(self.plan.draft or "")
        self._end(succeeded=bool(text))
        if text:
            conversation.reply.add(text)
            if not state.queued:
                conversation.memory.progress()
                if asks(text):
                    questions.put(conversation, Question(kind="model"))
        elif not (state.handoff or self._tell_what_is_known()):
            has_looked = any(
                seen.outcome.status == "ok" for seen in by_model(state.request.observations)
            )
            self._ask_for_more("cannot_vouch" if reason == "reply_replaced" or has_looked else None)
        return reason

    def halt(self, reason: str) -> None:
        """End a plan that the model did not end itself."""
        self._end(succeeded=False)
        if reason in ("repair_failed", "repeated_observation"):
            self._run.recorder.count("halts", reason)
            if not self._tell_what_is_known() or reason == "repair_failed":
                self._ask_for_more(None)

    def _end(self, *, succeeded: bool) -> None:
        self._services.experience.learn(self._state, self._services.tools, succeeded=succeeded)
        self._conversation.agenda.set_plan(None)

    def _tools(self) -> list[Json]:
        services = self._services
        own = [contract.schema for contract in services.tools_of(self.plan.group)]
        return [*own, *(forms.FOR_WRITES if services.writes else ()), services.reading_form]

    async def _faults(self, text: str, *, confirming: bool = False) -> list[Outcome]:
        """What the reply rules have against a model's words."""
        if not text or self._services.strict_replies:
            return [Outcome(status="failed")]
        rules, state = self._services.reply_rules, self._state
        found = [await rule.judge(state, self._run, text, confirming=confirming) for rule in rules]
        if is_other_language(text, self._languages[0], self._languages):
            why = f"It is not in the customer's language, {state.language}."
            found.append(Outcome(status="refused", message=why))
        return [fault for fault in found if fault]

    async def _preface(self, text: str) -> str:
        """The words beside a write, less any false claim, and any question that a yes could fit."""
        text = without_questions(text)
        faults = await self._faults(text, confirming=True)
        return await self._trimmed(faults, confirming=True) if faults else text

    async def _vetted(self, draft: str) -> tuple[str, str]:
        if not (faults := await self._faults(draft)):
            return draft, "reply_supported"
        if all(fault.status == "refused" for fault in faults):
            note = prompts.objection(fault.message or fault.code for fault in faults)
            again = await self._prompter.ask(self._tools(), note)
            if again.text and not again.calls:
                self._prompter.keep(again)
                if not (faults := await self._faults(again.text)):
                    return again.text, "reply_rewritten"
        elif all(fault.status != "held" for fault in faults):
            return "", "template"
        rest = await self._trimmed(faults)
        return rest, "reply_trimmed" if rest else "reply_replaced"

    async def _trimmed(self, faults: list[Outcome], *, confirming: bool = False) -> str:
        """The words without their failing sentences, if the rest stands alone.

        A rule that asks for a person has the session handed over.
        """
        for held in (fault for fault in faults if fault.status == "held"):
            self._conversation.reply.add_once(held.message)
            self._conversation.hand_over(held.code, held.reviewers, is_about_message=True)
        rest: str = faults[0].result if len(faults) == 1 else ""
        return "" if not rest or await self._faults(rest, confirming=confirming) else rest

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
            asks = [
                s.outcome.message
                for s in state.request.observations
                if s.outcome.status == "invalid"
            ]
            text = next(filter(None, reversed(asks)), conversation.wording("say_more"))
            questions.put(conversation, Question(kind="open", text=text))
