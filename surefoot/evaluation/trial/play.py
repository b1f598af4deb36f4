"""Playing a scenario, and checking what follows against what it expects."""

from surefoot.agent import Agent
from surefoot.errors import StalePending, SurefootError, UnknownSession
from surefoot.evaluation.files.documents import Where
from surefoot.evaluation.models import Budget, Unscored
from surefoot.evaluation.scenario.keys import Customer, Expected, Line, Read, Scenario
from surefoot.evaluation.scenario.names import check_names
from surefoot.evaluation.scenario.stubs import fits
from surefoot.evaluation.trial.customer import CustomerModel, SimulatedCustomer
from surefoot.evaluation.trial.expectations import judge_stops, unmet
from surefoot.evaluation.trial.meter import Meter
from surefoot.evaluation.trial.observer import Observer
from surefoot.evaluation.trial.results import Cause, Guess, StepResult, Trial, TrialFailure
from surefoot.evaluation.trial.sandbox import Store, Target, built, has_real_reviewer, sandboxed
from surefoot.evaluation.trial.stage import NotStubbed, Stage
from surefoot.jsonable import canonical, clip
from surefoot.state import AgentState
from surefoot.tools.context import Context

_SESSION = "main"
# The kind of case that each of staff's decisions answers.
_CASES = {
    "approve": "review",
    "reject": "review",
    "happened": "unknown_outcome",
    "did_not_happen": "unknown_outcome",
    "hand_back": "handoff",
}


async def run_trial(
    target: Target,
    scenario: Scenario,
    seed: int = 0,
    *,
    customers: CustomerModel | None = None,
    budget: Budget | None = None,
    meter: Meter | None = None,
) -> Trial:
    """Every step is played, even after a failure, unless the scenario runs out of stubs."""
    async with built(target, seed) as original:
        check_names(scenario, original._worker.services.tools)
        play = _Play(original, scenario, seed, budget or Budget(), meter or Meter())
        async with play.agent:
            await play.through(customers)
    judge_stops(scenario, play.trial)
    return play.trial


class _Play:
    def __init__(
        self, agent: Agent, scenario: Scenario, seed: int, budget: Budget, meter: Meter
    ) -> None:
        self._scenario, self._store = scenario, Store(scenario.today)
        self._stage = Stage(scenario, has_reviewer=has_real_reviewer(agent, scenario))
        self._observer, self._budget, self._meter = Observer(self._stage), budget, meter
        self._states: dict[str, AgentState] = {}
        self._read_up_to: dict[str, int] = {}
        self._choices: dict[str, str] = {}
        self._user, self._decided = scenario.user, dict.fromkeys(_CASES.values(), 0)
        self._where: Where = ()
        self.agent = sandboxed(agent, scenario, self._store, self._observer)
        self.trial = Trial(scenario=scenario.name, tags=scenario.tags, seed=seed)

    async def through(self, customers: CustomerModel | None) -> None:
        scenario, trial = self._scenario, self.trial
        try:
            if scenario.customer:
                await self._simulate(scenario.customer, customers)
            elif scenario.recorded:
                await self._follow_recording()
            else:
                for number, line in enumerate(scenario.steps):
                    await self._play(("steps", number), line)
                    await self._check(("steps", number), line, trial.moments[-1:])
            await self._check(("end",), scenario.end, trial.moments)
        except Unscored as error:
            trial.unscored = "" if trial.failures else str(error)
        except SurefootError as error:
            cause: Cause = "not stubbed" if isinstance(error, NotStubbed) else "error"
            self._fail(cause, self._where, error)
        trial.model_calls, trial.model_rounds = len(self._meter.calls), self._meter.rounds

    async def _simulate(self, brief: Customer, customers: CustomerModel | None) -> None:
        if customers is None:
            raise Unscored("no model was given to play the customer")
        customer, moments = SimulatedCustomer(brief, customers), self.trial.moments
        price, seen = self.agent._worker.services.models.price_of(customers.model), 0
        while True:
            self._budget.check()
            shown, seen = "\n".join(m.reply for m in moments[seen:] if m.reply), len(moments)
            try:
                line = await customer.next_line(shown, self._buttons())
            finally:
                cost = sum(usage.cost(price or (0, 0)) for usage in customer.usage)
                self._budget.spent += cost - self.trial.customer_cost
                self.trial.customer_cost = cost
            if line is None:
                return
            if len(line.customer or "") > self.agent.limits.max_message_chars:
                raise Unscored("the model wrote a message that is too long to send")
            await self._play(("customer",), line)
            await self._let_staff_decide()

    def _buttons(self) -> dict[str, Line]:
        buttons = {label or value: Line(customer=value) for value, label in self._choices.items()}
        if self._states.get(_SESSION, AgentState()).pending_confirm:
            buttons |= {"Confirm": Line(press="confirm"), "Decline": Line(press="decline")}
        return buttons

    async def _let_staff_decide(self) -> None:
        """Cases of each kind take the scenario's decisions in order, and the last one repeats."""
        for case in self._states[_SESSION].cases:
            kind = case.pending.kind
            verdicts = [verdict for verdict in self._scenario.staff if _CASES[verdict] == kind]
            if verdicts and kind in self.trial.moments[-1].pauses:
                verdict = verdicts[min(self._decided[kind], len(verdicts) - 1)]
                self._decided[kind] += 1
                await self._play(("staff",), Line(staff=verdict))

    async def _follow_recording(self) -> None:
        """A mended agent leaves the recording, so only the end is judged.

        If it now offers a write that the end wants, the customer agrees, and goes once it is met.
        """
        end, moments = self._scenario.end, self.trial.moments
        for number, line in enumerate(self._scenario.steps):
            await self._play(("steps", number), line)
            offer = self._states.get(line.session, AgentState()).pending_confirm
            if not offer or line.pause == "confirm":
                continue
            if all(
                any(w.tool == call.tool and fits(w.args, call.args) for w in end.writes or ())
                for call in offer.calls or [offer]
            ):
                await self._play(("end",), Line(press="confirm", session=line.session))
                await self._let_staff_decide()
                if not any(unmet(self._scenario, ("end",), end, moments)):
                    return

    async def _check(self, where: Where, expected: Expected, moments: list[StepResult]) -> None:
        self.trial.failures += unmet(self._scenario, where, expected, moments)
        await self._look(where, expected)

    async def _play(self, where: Where, line: Line) -> None:
        self._budget.check()
        moment = self._observer.moment = StepResult(did=line.act)
        self.trial.moments.append(moment)
        self._where = where
        self._stage.begin(where, line, moment.answers)
        try:
            with self._meter.watching():
                await self._act(line)
        except (StalePending, UnknownSession) as error:
            if not self._scenario.recorded:
                self._fail("nothing to answer", where, error)
        finally:
            self._budget.spent += moment.cost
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
            self._read_up_to[session], self._choices = messages[-1].id, messages[-1].choices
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
        services = self.agent._worker.services
        contract = services.tools[read.tool]
        ctx, values = Context(self._user), contract.typed(read.args)
        return await services.caller.call(contract.function, ctx, values, contract.result.store)

    def _fail(self, cause: Cause, where: Where, detail: object) -> None:
        place = self._scenario.place(*where)
        self.trial.failures.append(TrialFailure(cause=cause, place=place, detail=str(detail)))
