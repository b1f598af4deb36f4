"""A model's work on an open request: its next calls, and at the end its reply."""

from pydantic import Field

from surefoot.dialogue import questions
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.memory import SUMMARY_CHARS
from surefoot.execution.models import SessionModels
from surefoot.execution.run import Run
from surefoot.execution.sources import Sources
from surefoot.jsonable import Json
from surefoot.llm import prompts
from surefoot.llm.client import Answer, Proposal
from surefoot.llm.plan_cache import next_call, shape_of
from surefoot.policies.loops import by_model, model_call_id
from surefoot.state import Call, Frozen, Outcome, Plan, Question
from surefoot.understanding.talk import read_cues


class Recalled(Frozen):
    """What the agent has learnt from requests like this one."""

    call: Proposal | None = None
    reflections: list[Json] = Field(default_factory=list)


class Planner:
    def __init__(self, talk: Conversation, run: Run) -> None:
        self._talk, self._state, self._run, self._services = talk, talk.state, run, run.services
        self._models = SessionModels(talk.state, run)

    @property
    def plan(self) -> Plan:
        return self._state.plan or Plan()

    async def recall(self) -> Recalled:
        """The next call of a cached path, or else the mistakes made on similar requests."""
        experience, state = self._services.experience, self._state

        async def act() -> Recalled:
            if call := next_call(experience.path(shape_of(state)) or [], state):
                return Recalled(call=Proposal(**call))
            return Recalled(reflections=experience.reflections(self.plan.hunch))

        return await self._run.ask("experience", "recall", None, Recalled, act)

    async def ask(self, reflections: list[Json]) -> Answer:
        """Ask the strong model for its next move."""
        state, services = self._state, self._services
        if not self.plan.rounds:
            await self._shorten_summary()
            group = await self._models.choose_group(state.request, self.plan.hunch)
            self._talk.agenda.set_plan(self.plan.but(group=group))
        messages = prompts.planning(state, services.instructions, reflections)
        return await self._models.ask(
            "strong_model", messages, [*self._schemas(), services.reading_form]
        )

    def propose(self, answer: Answer) -> None:
        """Put a model's calls on the agenda."""
        agenda, number = self._talk.agenda, len(self.plan.rounds)
        most = self._services.limits.max_calls_per_step
        # One call past the cap is kept, to carry the error. The rest are as if never made.
        proposals = [
            proposal.but(id=proposal.id or f"call_{number}_{position}")
            for position, proposal in enumerate(answer.calls[: most + 1])
        ]
        said = answer.but(calls=proposals, tokens=0, cost=0).model_dump(exclude_defaults=True)
        agenda.set_plan(self.plan.but(rounds=[*self.plan.rounds, said]))
        for position, proposal in enumerate(proposals):
            id = model_call_id(number, position)
            call = Call(id=id, tool=proposal.name, args=proposal.args, origin="model")
            too_many = f"only {most} calls of one message are run; this and later ones were not"
            if fault := (too_many if position == most else proposal.fault):
                code = "too_many_calls" if position == most else "bad_arguments"
                invalid = Outcome(status="invalid", code=code, detail=fault)
                agenda.observe(call.but(args={}).ended(invalid))
            else:
                agenda.add_call(call)
        self._drop_superseded()

    async def deliver_draft(self) -> str:
        """Add the model's reply to the turn, or something true in its place. Returns a reason."""
        talk, state = self._talk, self._state
        text, reason = await self._vetted(self.plan.draft or "")
        self._end(succeeded=bool(text))
        if text:
            talk.reply.add(text)
            if not state.queued:
                talk.memory.progress()
                if any(mark in text for mark in "?？"):
                    questions.put(talk, Question(kind="model"))
        elif not self._tell_what_is_known():
            self._ask_for_more("cannot_vouch" if reason == "reply_replaced" else None)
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
        self._talk.agenda.set_plan(None)

    def _schemas(self) -> list[Json]:
        return [contract.schema for contract in self._services.tools_of(self.plan.group)]

    def _drop_superseded(self) -> None:
        """A new call to the tool that was put aside corrects it, unless it is asked for too."""
        state = self._state
        for task in state.queued[:1]:
            if not (task.is_suspended and any(call.tool == task.tool for call in state.calls)):
                return
            if not read_cues(state.request, self._services.languages_from(state.language)).adds:
                later = [task.but(calls=task.calls[1:], intent=None, plan=None)]
                self._talk.agenda.replace_queued(0, *(later if task.calls[1:] else ()))

    async def _shorten_summary(self) -> None:
        """Have the light model fold a full summary into a line. Without one, old lines fall off."""
        summary = self._state.memory.summary
        if len(summary) > SUMMARY_CHARS * 0.75 and self._models.has("light_model"):
            answer = await self._models.ask("light_model", prompts.summarising(summary))
            if line := " ".join(answer.text.split()):
                self._talk.memory.replace_summary(line)

    async def _vetted(self, draft: str) -> tuple[str, str]:
        state, services, sources = self._state, self._services, Sources(self._state, self._run)
        can_check = services.languages_from(state.language)[0].has("claims")
        if not draft or services.strict_replies or not can_check:
            return "", "template"
        if not (faults := await sources.false_claims(draft)):
            return draft, "reply_supported"
        planned = prompts.planning(state, services.instructions, [])
        messages = prompts.rewriting(planned, draft, [f"{c.text}: {c.why}" for c in faults])
        # The tools stay bound: some providers refuse earlier calls without them.
        again = await self._models.ask("strong_model", messages, self._schemas())
        if again.text and not again.calls and not await sources.false_claims(again.text):
            return again.text, "reply_rewritten"
        return "", "reply_replaced"

    def _tell_what_is_known(self) -> bool:
        talk = self._talk
        for seen in by_model(self._state.observations):
            outcome, contract = seen.outcome, talk.tools.get(seen.tool)
            if contract and contract.read_only and outcome.status == "ok":
                talk.reply.add_once(talk.wording.success(seen.tool, seen.args, outcome.result))
            elif contract and contract.read_only and outcome.status in ("refused", "failed"):
                talk.reply.add_once(outcome.message)
        return bool(self._state.lines)

    def _ask_for_more(self, apology: str | None) -> None:
        talk, state = self._talk, self._state
        if apology or state.queued:
            talk.reply.say(apology or "not_understood")
        if not state.queued:  # Otherwise, the question that was put aside comes next.
            asks = [s.outcome.message for s in state.observations if s.outcome.status == "invalid"]
            text = next(filter(None, reversed(asks)), talk.wording("say_more"))
            questions.put(talk, Question(kind="open", text=text))
