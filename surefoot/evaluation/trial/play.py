"""Running a scenario's steps, and checking each against what it expects."""

from surefoot.agent import Agent
from surefoot.errors import StalePending, SurefootError, UnknownSession
from surefoot.evaluation.files.documents import Where
from surefoot.evaluation.scenario.keys import Expected, Line, Read, Scenario
from surefoot.evaluation.scenario.names import check_names
from surefoot.evaluation.scenario.stubs import fits
from surefoot.evaluation.trial.expectations import judge_stops, unmet
from surefoot.evaluation.trial.observer import Observer
from surefoot.evaluation.trial.results import Cause, Failure, Guess, StepResult, Trial
from surefoot.evaluation.trial.sandbox import Store, Target, built, has_real_reviewer, sandboxed
from surefoot.evaluation.trial.stage import NotStubbed, Stage
from surefoot.jsonable import canonical, clip
from surefoot.state import AgentState
from surefoot.tools.context import Context


async def run_trial(target: Target, scenario: Scenario, seed: int = 0) -> Trial:
    """Every step is played, even after a failure, unless the scenario runs out of stubs."""
    async with built(target, seed) as original:
        check_names(scenario, original.worker.services.tools)
        play = _Play(original, scenario, seed)
        async with play.agent:
            await play.through()
    judge_stops(scenario, play.trial)
    return play.trial


class _Play:
    def __init__(self, agent: Agent, scenario: Scenario, seed: int) -> None:
        self._scenario, self._store = scenario, Store(scenario.today)
        self._stage = Stage(scenario, has_reviewer=has_real_reviewer(agent, scenario))
        self._observer = Observer(self._stage)
        self._states: dict[str, AgentState] = {}
        self._read_up_to: dict[str, int] = {}
        self._user = scenario.user
        self.agent = sandboxed(agent, scenario, self._store, self._observer)
        self.trial = Trial(scenario=scenario.name, tags=scenario.tags, seed=seed)

    async def through(self) -> None:
        for where, expected in self._scenario.expectations():
            moments = self.trial.moments
            try:
                if isinstance(expected, Line):
                    await self._play(where, expected)
                    moments = moments[-1:]
            except SurefootError as error:
                cause: Cause = "not stubbed" if isinstance(error, NotStubbed) else "error"
                self._fail(cause, where, error)
                break
            self.trial.failures += unmet(self._scenario, where, expected, moments)
            await self._look(where, expected)

    async def _play(self, where: Where, line: Line) -> None:
        moment = self._observer.moment = StepResult(did=line.act)
        self.trial.moments.append(moment)
        self._stage.begin(line)
        try:
            await self._act(line)
        except (StalePending, UnknownSession) as error:
            self._fail("nothing to answer", where, error)
        if line.session in self._states or line.customer is not None or line.notify is not None:
            await self._catch_up(line.session, moment)
        if line.intent:
            self._check_intent(where, line.intent, line.customer or "", moment)

    def _check_intent(self, where: Where, label: str, text: str, moment: StepResult) -> None:
        if not self._observer.read_as:
            return
        intent, decision = self._observer.read_as
        guess = intent or decision.alternative
        confidence = decision.confidence if guess else 0
        moment.guess = Guess(text=text, label=label, guess=guess or "none", confidence=confidence)
        if (taken := intent or self._observer.first_call or "none") != label:
            self._fail("wrong intent", (*where, "intent"), f"expected {label}, got {taken}")

    async def _act(self, line: Line) -> None:
        agent, session, user = self.agent, line.session, self._user
        if line.customer is not None:
            await agent.send(
                session,
                line.customer,
                user_id=user,
                context=line.context,
                attachments=line.attachments,
            )
        elif line.press == "confirm":
            await agent.confirm(session, self._waiting(session, "confirm"), user_id=user)
        elif line.press == "decline":
            await agent.decline(session, self._waiting(session, "confirm", "review"), user_id=user)
        elif line.staff in ("approve", "reject"):
            pending = self._waiting(session, "review")
            await agent.review(session, pending, approve=line.staff == "approve", by="staff")
        elif line.staff in ("happened", "did_not_happen"):
            pending = self._waiting(session, "unknown_outcome")
            await agent.settle(session, pending, happened=line.staff == "happened", by="staff")
        elif line.staff == "hand_back":
            await agent.hand_back(session, by="staff")
        elif line.staff_says is not None:
            await agent.reply(session, line.staff_says, by="staff")
        elif line.notify is not None:
            await agent.notify(session, line.notify, user_id=user)
        elif line.logs_in is not None:
            await agent.identify(session, user_id=line.logs_in, previous=user)
            self._user = line.logs_in
        elif line.completes:
            if not (writes := self._states.get(session, AgentState()).under_way):
                raise StalePending("no write is under way")
            await agent.complete(writes[0].reference, ok=line.completes == "ok")
        elif line.wait:
            self._store.wait(line.wait)
            await agent.sweep()

    def _waiting(self, session: str, *kinds: str) -> str:
        state = self._states.get(session, AgentState())
        for pending in (state.pending_confirm, *(case.pending for case in state.cases)):
            if pending and pending.kind in kinds:
                return pending.id
        raise StalePending(f"no {' or '.join(kinds)} is waiting")

    async def _catch_up(self, session: str, moment: StepResult) -> None:
        state = self._states[session] = await self.agent.state(session)
        messages = await self.agent.messages(
            session, user_id=state.user_id, after=self._read_up_to.get(session)
        )
        if messages:
            self._read_up_to[session] = messages[-1].id
        moment.reply = "\n".join(m.text for m in messages if m.role != "customer")
        moment.status = state.status
        asks = ["confirm" if state.pending_confirm else "question"] if state.question else []
        moment.pauses = [*asks, *(case.pending.kind for case in state.cases)]
        moment.pauses += ["under_way" for _ in state.under_way]

    async def _look(self, where: Where, expected: Expected) -> None:
        for number, read in enumerate(expected.reads):
            try:
                found = await self._read(read)
            except Exception as error:
                self._fail("error", (*where, "reads", number), f"{type(error).__name__}: {error}")
                continue
            if not fits(read.result, found):
                detail = f"expected {canonical(read.result)}, got {clip(canonical(found), 500)}"
                self._fail("wrong end state", (*where, "reads", number), detail)

    async def _read(self, read: Read) -> object:
        services = self.agent.worker.services
        contract = services.tools[read.tool]
        ctx, values = Context(self._user), contract.typed(read.args)
        return await services.caller.call(contract.function, ctx, values, contract.result.store)

    def _fail(self, cause: Cause, where: Where, detail: object) -> None:
        place = self._scenario.place(*where)
        self.trial.failures.append(Failure(cause=cause, place=place, detail=str(detail)))
