"""The agenda: the request in hand, the question that it waits on, and the requests behind it."""

from collections.abc import Callable, Sequence

from surefoot.dialogue.memory import SessionMemory
from surefoot.dialogue.reply import Reply
from surefoot.policies.limits import Limits
from surefoot.policies.tasks import (
    afresh,
    afresh_later,
    answered,
    is_pending,
    wait_is_over,
    without_twins,
)
from surefoot.state import (
    AgentState,
    Args,
    Call,
    Observation,
    Outcome,
    Pending,
    Plan,
    ProcedureLog,
    Question,
    Receipt,
    Task,
)
from surefoot.tools.contract import Contract
from surefoot.tools.registry import Registry


class Agenda:
    """Owns the state's `request`, `intent`, `slots`, `missing_slots`, `halves`, `plan`,
    `procedure`, `calls`, `observations`, `completed`, `question`, `pending_confirm`,
    `staff_wrote`, `queued` and `parked`.
    """

    def __init__(
        self,
        state: AgentState,
        tools: Registry,
        reply: Reply,
        memory: SessionMemory,
        limits: Limits,
    ) -> None:
        self._limits = limits
        self._state, self._tools, self._reply, self._memory = state, tools, reply, memory

    # The request in hand

    def begin(self, request: str) -> None:
        """Put the request in hand aside, and keep the customer's words for a new one."""
        self.put_aside()
        self._state.request = request

    def set_request(self, request: str) -> None:
        """Keep the customer's words while they are asked which request they mean."""
        self._state.request = request

    def set_intent(self, intent: str, slots: Args) -> None:
        """Make this the request in hand, with those of the slots that its tool accepts."""
        state = self._state
        state.intent = intent
        if (contract := self._tools.get(intent)) is None:  # A deploy has taken the tool away.
            self._reply.say("procedure_gone" if state.procedure else "tool_changed")
            self.drop()
            return
        state.slots = contract.usable(slots)
        state.missing_slots = contract.missing(state.slots)
        self._memory.focus_on(contract, state.slots)
        self._memory.note_request(intent)

    def amend(self, slots: Args) -> None:
        """Give the request in hand other values. Its old confirmation is then worth nothing."""
        state, tool = self._state, self._state.intent or ""
        if state.calls:
            tool = tool if state.procedure else state.calls[0].tool
            self.replace_calls([], queue_from=len(state.calls) if state.procedure else 1)
        self.set_intent(tool, slots)

    def keep_halves(self, halves: dict[str, str]) -> None:
        """Keep a day whose time is still to come, or the reverse, while its slot is missing."""
        state = self._state
        known = (state.halves | halves).items()
        state.halves = {slot: half for slot, half in known if half and slot not in state.slots}

    def finish_intent(self, ids: Args) -> None:
        """End the request in hand. Other requests of the same message take its ids."""
        state = self._state
        state.queued = [
            task.but(slots=ids | task.slots)
            if task.request == state.request and task.intent not in (None, state.intent)
            else task
            for task in state.queued
        ]
        self._clear_intent()

    def set_plan(self, plan: Plan | None) -> None:
        """Begin, continue or end a model's work on the request in hand."""
        self._state.plan = plan

    def drop(self) -> None:
        """Give up the request in hand."""
        self._clear_intent()
        self._state.plan, self._state.calls = None, []
        self.ask_again()

    def drop_all(self) -> None:
        """Give up every request."""
        self.drop()
        for task in self._state.queued:
            self.tell_what_stands(task.procedure.receipts if task.procedure else ())
        self._state.queued = []
        self._state.parked = [task for task in self._state.parked if not task.waits_for]

    def begin_afresh(self) -> None:
        """Take back every confirmation, and start each procedure again from its arguments."""
        state = self._state
        has_begun = state.is_busy
        self.put_aside()
        state.queued = [afresh(task) for task in state.queued]
        state.parked = [afresh_later(task) for task in state.parked]
        self.check_again()
        for task in (*state.queued, *state.parked):
            self.tell_what_stands(task.procedure.receipts if task.procedure else ())
        if has_begun:
            self.take_up(quietly=True)

    def tell_what_stands(self, receipts: Sequence[Receipt]) -> None:
        """Remind the customer of those writes that this reply has not just told them of."""
        wording, just_told = self._reply.wording, {r.id for r in self._state.receipts}
        for receipt in receipts:
            if receipt.id not in just_told:
                action = receipt.summary or wording.action(receipt.tool, receipt.args)
                self._reply.add_once(wording("still_stands", action=action))

    # Its procedure

    def set_log(self, log: ProcedureLog | None) -> None:
        """Begin, continue or end the procedure in hand."""
        self._state.procedure = log

    def log_answers(self, answers: Args) -> None:
        """Answer the procedure's question."""
        if log := self._state.procedure:
            self.set_log(log.closed(answers=answers, was_asked=True))

    def log_outcome(self, call: Call, outcome: Outcome, receipt: Receipt | None = None) -> bool:
        """Answer the procedure that waits on a call, in hand or parked, if there still is one."""
        state = self._state
        if state.procedure and state.procedure.waits_on(call):
            state.procedure = answered(state.procedure, call, outcome, receipt)
            return True
        for position, task in enumerate(state.parked):
            if task.procedure and task.procedure.waits_on(call):
                log = answered(task.procedure, call, outcome, receipt)
                state.parked[position] = task.but(procedure=log)
                return True
        return False

    def park(self, call: Call) -> None:
        """Leave the procedure that made a call until staff or the backend have ended that call."""
        state = self._state
        if state.procedure and state.procedure.waits_on(call):
            state.parked.append(self._suspended())

    def unpark(self, task: Task) -> None:
        """Take a parked procedure up. If its call has no outcome, it was rejected or lapsed."""
        self._state.parked.remove(task)
        if task.procedure and task.procedure.args is None:  # The customer has logged in since.
            task = afresh(task)
        elif task.procedure and task.procedure.entries[-1].is_open:
            not_done = Outcome(status="refused", code="not_done")
            task = task.but(procedure=task.procedure.closed(outcome=not_done))
        self.put_aside()
        self.queue([task])
        self.take_up(quietly=True)

    def release_checked(self) -> bool:
        """Queue the parked requests whose needed step has ended. Returns whether there were any."""
        state = self._state
        free = [task for task in state.parked if task.waits_for and wait_is_over(state, task)]
        state.parked = [task for task in state.parked if task not in free]
        self.queue(free)
        return bool(free)

    def check_again(self) -> None:
        """Have a needed step run anew for the user, where the one that has ended was a guest's."""
        state = self._state
        free = [t for t in (*state.queued, *state.parked) if t.waits_for and wait_is_over(state, t)]
        tasks = [*state.queued, *(task for task in state.parked if task in free)]
        state.queued, state.parked = [], [task for task in state.parked if task not in free]
        self.queue([task.but(waits_for=None) if task in free else task for task in tasks])

    # Its calls

    def add_call(self, call: Call, *, first: bool = False) -> None:
        """Propose a call, after the others or before them."""
        if call.context is None and not call.asked:
            call = call.but(context=self._state.context or None)
        self._state.calls.insert(0 if first else len(self._state.calls), call)

    def update_call(self, call: Call) -> None:
        """Replace the next call with a later version of it."""
        self._state.calls[0] = call

    def set_calls(self, calls: list[Call]) -> None:
        """Replace the proposed calls with later versions of them."""
        self._state.calls = calls

    def take_call(self) -> Call:
        """Remove the next call, with the question that it waited on."""
        self.ask_again()
        return self._state.calls.pop(0)

    def replace_calls(self, calls: list[Call], *, queue_from: int = 0) -> None:
        """End the plan and make these the next calls. The old ones from an index on wait.

        They will be asked about again, since the customer may think again in the meantime.
        """
        state = self._state
        if waiting := [call.but(confirmed=False) for call in state.calls[queue_from:]]:
            self.queue([Task(request=state.request, calls=waiting)])
        state.calls, state.plan = calls, None

    def observe(self, observation: Observation) -> None:
        """Keep how a call ended."""
        self._state.observations.append(observation)

    def take_observation(self) -> Observation:
        """Remove the latest observation, in order to check it."""
        return self._state.observations.pop()

    def forget_observations(self, *, keep_failures: bool = False) -> None:
        """Drop the observations. Failures may stay one more turn: a handoff's brief lists them."""
        recent = self._state.observations[-3:] if keep_failures else []
        self._state.observations = [seen for seen in recent if seen.outcome.status != "ok"]

    def set_completed(self, receipts: Sequence[Receipt]) -> None:
        """Set the writes that stand from this request. A later failure offers to undo them."""
        self._state.completed = list(receipts)

    # Its question

    def ask(self, question: Question, confirmation: Pending | None = None) -> None:
        """Set the question that `ask_user` will put."""
        self._state.question, self._state.pending_confirm = question, confirmation
        self._state.staff_wrote = None

    def ask_again(self) -> None:
        """Clear the question. Whatever is still open is then checked, and asked anew."""
        self._state.question = self._state.pending_confirm = self._state.staff_wrote = None

    def yield_to_staff(self, *, is_question: bool) -> None:
        """Note that staff have written, so that a yes may be meant for them."""
        self._state.staff_wrote = "question" if is_question else "statement"

    # The requests that wait

    def queue(self, tasks: Sequence[Task]) -> None:
        """Put requests at the front of the queue. The customer is told of any that don't fit."""
        queued, most = [*tasks, *self._state.queued], self._limits.max_requests
        self._state.queued, wording = queued[:most], self._reply.wording
        if dropped := [
            wording.action(task.tool, task.calls[0].args if task.calls else task.slots)
            if task.tool
            else task.request
            for task in queued[most:]
        ]:
            self._reply.say("too_many_requests", requests=wording("list_separator").join(dropped))

    def replace_queued(self, position: int, *tasks: Task) -> None:
        """Change or remove a request that waits."""
        self._state.queued[position : position + 1] = tasks

    def join_queued_writes(self, is_joinable: Callable[[Call], bool]) -> None:
        """Propose the writes that come next from the same message, if they lack no value."""
        state = self._state
        ids = self._tools[state.calls[0].tool].ids(state.calls[0].args)
        while state.queued and (task := state.queued[0]).request == state.request:
            contract = self._tools.get(task.intent or "")
            if contract is None or task.is_suspended or contract.needs:
                return
            args = contract.usable(task.slots if task.intent == state.intent else ids | task.slots)
            call = Call(id=f"joined.{len(state.queued)}", tool=contract.name, args=args)
            if contract.missing(args) or not is_joinable(call):
                return
            state.calls.append(call)
            del state.queued[0]

    def drop_twins(self, done: Call) -> None:
        """Take the same write out of every request that waits."""
        if contract := self._tools.get(done.tool):
            self._state.queued = without_twins(self._state.queued, contract, done.args)

    def put_aside(self, *, waits_for: str | None = None) -> None:
        """Suspend the request in hand, perhaps until a tool that it needs has succeeded."""
        state = self._state
        if state.is_busy:
            self.queue([self._suspended().but(waits_for=waits_for)])
        self.drop()
        state.observations, state.completed = [], []

    def wait_for(self, needed: Contract, args: Args) -> None:
        """Put the request in hand aside, and begin a step that it needs."""
        self.put_aside(waits_for=needed.name)
        if not is_pending(self._state, needed, args):
            self.set_intent(needed.name, needed.usable(args))

    def take_up(self, position: int = 0, *, quietly: bool = False) -> None:
        """Make a waiting request the one in hand, or tell the customer why it can't go on."""
        state, task = self._state, self._state.queued.pop(position)
        needed = self._tools.get(task.waits_for or "")
        args = task.calls[0].args if task.calls and not task.procedure else task.slots
        if needed and not self._memory.has_succeeded(needed, args):
            if is_pending(state, needed, args):
                title = self._reply.wording.title(task.tool or "")
                self._reply.add_once(self._reply.wording("goes_on_later", action=title))
                state.parked += [] if task in state.parked else [task]
                return
            self._reply.say("needs_first", action=needed.title(state.language))
            self.tell_what_stands(task.procedure.receipts if task.procedure else ())
            return
        if not (task.tool or task.plan):
            self._reply.say("part_out_of_scope")
            return
        if task.is_suspended:
            self.set_completed(task.completed or [])
            if state.lines and not quietly and not needed:
                self._reply.say("back_to")
        state.request, state.plan, state.procedure = task.request, task.plan, task.procedure
        state.calls, state.observations = list(task.calls), list(task.observations)
        if task.intent:
            self.set_intent(task.intent, task.slots)
            self.keep_halves(task.halves)

    def _clear_intent(self) -> None:
        state = self._state
        if state.procedure:  # It is cut short.
            self.tell_what_stands(state.procedure.receipts)
        state.intent, state.slots, state.missing_slots, state.procedure = None, {}, [], None
        state.halves = {}

    def _suspended(self) -> Task:
        """Take the request out of hand, as a task that can be taken up again."""
        state = self._state
        task = Task(
            request=state.request,
            intent=state.intent,
            slots=state.slots,
            halves=state.halves,
            calls=state.calls,
            plan=state.plan,
            procedure=state.procedure,
            observations=state.observations if state.plan else [],
            completed=state.completed,
        )
        state.procedure = None
        self.drop()
        return task
