"""The agenda: the request in hand, the question that it waits on, and the requests behind it."""

from collections.abc import Callable, Sequence
from typing import Any

from surefoot.dialogue.memory import SessionMemory
from surefoot.dialogue.reply import Reply
from surefoot.policies import repeats
from surefoot.policies.limits import Limits
from surefoot.policies.requests import afresh, afresh_later, answered, is_pending, wait_is_over
from surefoot.state import (
    Args,
    Attachment,
    Call,
    Observation,
    Outcome,
    Owner,
    Pending,
    Plan,
    ProcedureLog,
    Question,
    Receipt,
    Request,
)
from surefoot.tools.contract import Contract
from surefoot.tools.registry import Registry


class Agenda(Owner):
    OWNS = {"request", "waiting"}

    def __init__(self, tools: Registry, reply: Reply, memory: SessionMemory, limits: Limits):
        super().__init__(reply.state)
        self._tools, self._reply, self._memory, self._limits = tools, reply, memory, limits

    # The request in hand

    def begin(self, text: str) -> None:
        """Put the request in hand aside, and keep the customer's words for a new one."""
        self.put_aside()
        self.set_text(text)

    def set_text(self, text: str) -> None:
        """Keep the customer's words while they are asked which request they mean."""
        self._change(text=text)

    def set_intent(self, intent: str, slots: Args) -> None:
        """Make this the request in hand, with those of the slots that its tool accepts."""
        if intent not in self._tools:  # A deploy has taken the tool away.
            self._reply.say("procedure_gone" if self.state.procedure else "tool_changed")
            self.drop()
            return
        self._change(intent=intent)  # A running procedure's contract depends on this.
        slots = (contract := self._tools[intent]).usable(slots)
        self._change(slots=slots, missing_slots=contract.missing(slots))
        self._memory.focus_on(contract, slots)
        self._memory.note_request(intent)

    def amend(self, slots: Args) -> None:
        """Give the request in hand other values, which cancels its old confirmation."""
        state, tool = self.state, self.state.request.tool or ""
        if state.calls:
            self.replace_calls([], queue_from=len(state.calls) if state.procedure else 1)
        self.set_intent(tool, slots)

    def keep_partial_datetimes(self, parts: dict[str, str]) -> None:
        """Keep a day whose time is still to come, or the reverse, while its slot is missing."""
        known = (self.state.request.partial_datetimes | parts).items()
        self._change(partial_datetimes={k: v for k, v in known if v and k not in self.state.slots})

    def finish_intent(self, ids: Args) -> None:
        """End the request in hand. Other requests of the same message take its ids."""
        done = self.state.request
        queued = [
            request.but(slots=ids | request.slots)
            if request.text == done.text and request.intent not in (None, done.intent)
            else request
            for request in self.state.queued
        ]
        self._change_waiting(queued=queued)
        self._clear_intent()

    def set_plan(self, plan: Plan | None) -> None:
        """Begin, continue or end a model's work on the request in hand."""
        self._change(plan=plan)

    def drop(self) -> None:
        """Give up the request in hand."""
        self._clear_intent(plan=None, calls=[])
        self.ask_again()

    def cancel(self) -> None:
        """Give up the request in hand at the customer's wish, and say which one it was."""
        if tool := self.state.tool_in_hand:
            self._reply.say("cancelled", action=self._reply.wording.title(tool))
        else:
            self._reply.say("declined")
        self.drop()

    def tell_dropped(self, *requests: Request) -> None:
        """Name the requests that will not be carried out."""
        wording = self._reply.wording
        for tool in filter(None, (request.tool for request in requests)):
            self._reply.add_once(wording("dropped", action=wording.title(tool)))

    def drop_all(self) -> None:
        """Give up every request, but for the procedures that wait for a write of their own."""
        self.drop()
        self._tell_what_procedures_did(self.state.queued)
        parked = [request for request in self.state.waiting.parked if not request.waits_for]
        self._change_waiting(queued=[], parked=parked)

    def begin_afresh(self) -> None:
        """Take back every confirmation, and start each procedure again from its arguments."""
        has_begun = self.state.is_busy
        self.put_aside()
        queued = [afresh(request) for request in self.state.queued]
        parked = [afresh_later(request) for request in self.state.waiting.parked]
        self._change_waiting(queued=queued, parked=parked)
        self.check_again()
        self._tell_what_procedures_did([*queued, *parked])
        if has_begun:
            self.take_up(quietly=True)

    def tell_what_stands(self, receipts: Sequence[Receipt]) -> None:
        """Remind the customer of those writes that this reply has not just told them of."""
        just_told = {receipt.id for receipt in self.state.reply.receipts}
        for receipt in receipts:
            if receipt.id not in just_told:
                self._reply.add_once(self._reply.wording("still_stands", action=receipt.summary))

    # Its procedure

    def set_log(self, log: ProcedureLog | None) -> None:
        """Begin, continue or end the procedure in hand."""
        self._change(procedure=log)

    def log_answers(self, answers: Args) -> None:
        """Answer the procedure's question."""
        if log := self.state.procedure:
            self.set_log(log.closed(answers=answers, was_asked=True))

    def log_outcome(self, call: Call, outcome: Outcome, receipt: Receipt | None = None) -> bool:
        """Answer the procedure that waits on a call, in hand or parked, if there still is one."""
        requests = [self.state.request, *self.state.waiting.parked]
        for position, request in enumerate(requests):
            if request.procedure and request.procedure.waits_on(call):
                log = answered(request.procedure, call, outcome, receipt)
                requests[position] = request.but(procedure=log)
                self._assign(request=requests[0])
                self._change_waiting(parked=requests[1:])
                return True
        return False

    def park(self, call: Call) -> None:
        """Leave the procedure that made a call until staff or the backend have ended that call."""
        if self.state.procedure and self.state.procedure.waits_on(call):
            self._change_waiting(parked=[*self.state.waiting.parked, self._suspend()])

    def unpark(self, request: Request) -> None:
        """Take a parked procedure up. If its call has no outcome, it was rejected or lapsed."""
        self._change_waiting(parked=[r for r in self.state.waiting.parked if r is not request])
        if request.procedure and request.procedure.args is None:  # The customer has logged in.
            request = afresh(request)
        elif request.procedure and request.procedure.entries[-1].is_open:
            not_done = Outcome(status="refused", code="not_done")
            request = request.but(procedure=request.procedure.closed(outcome=not_done))
        self.put_aside()
        self.queue([request])
        self.take_up(quietly=True)

    def release_checked(self) -> bool:
        """Queue the parked requests whose needed step has ended. Returns whether there were any."""
        state, parked = self.state, self.state.waiting.parked
        if free := [r for r in parked if r.waits_for and wait_is_over(state, r)]:
            self._change_waiting(parked=[request for request in parked if request not in free])
            self.queue(free)
        return bool(free)

    def check_again(self) -> None:
        """Have a needed step run anew for the user, where the one that has ended was a guest's."""
        state, parked = self.state, self.state.waiting.parked
        free = [r for r in (*state.queued, *parked) if r.waits_for and wait_is_over(state, r)]
        requests = [*state.queued, *(request for request in parked if request in free)]
        self._change_waiting(queued=[], parked=[r for r in parked if r not in free])
        self.queue([r.but(waits_for=None) if r in free else r for r in requests])

    # Its calls

    def add_call(self, call: Call, *, first: bool = False) -> None:
        """Propose a call, after the others or before them."""
        if call.context is None and not call.asked:
            call = call.but(context=self.state.host.context or None)
        self.set_calls([call, *self.state.calls] if first else [*self.state.calls, call])

    def update_call(self, call: Call) -> None:
        """Replace the next call with a later version of it."""
        self.set_calls([call, *self.state.calls[1:]])

    def set_calls(self, calls: list[Call]) -> None:
        """Replace the proposed calls with later versions of them."""
        self._change(calls=calls)

    def take_call(self) -> Call:
        """Remove the next call, with the question that it waited on."""
        self.ask_again()
        first, *rest = self.state.calls
        self.set_calls(rest)
        return first

    def replace_calls(self, calls: list[Call], *, queue_from: int = 0) -> None:
        """End the plan and make these the next calls. The old ones from an index on are queued.

        They will be asked about again, since the customer may think again in the meantime.
        """
        if later := [call.with_consent(confirmed=False) for call in self.state.calls[queue_from:]]:
            self.queue([Request(text=self.state.request.text, calls=later)])
        self._change(calls=calls, plan=None)

    def observe(self, observation: Observation) -> None:
        """Keep how a call ended."""
        self._change(observations=[*self.state.request.observations, observation])

    def take_observation(self) -> Observation:
        """Remove the latest observation, in order to check it."""
        *earlier, latest = self.state.request.observations
        self._change(observations=earlier)
        return latest

    def forget_observations(self, *, keep_failures: bool = False) -> None:
        """Drop the observations. Failures may stay one more turn: a handoff's brief lists them."""
        recent = self.state.request.observations[-3:] if keep_failures else []
        self._change(observations=[seen for seen in recent if seen.outcome.status != "ok"])

    def set_completed(self, receipts: Sequence[Receipt]) -> None:
        """Set the writes that stand from this request."""
        self._change(completed=list(receipts))

    def keep_attachments(self, files: Sequence[Attachment]) -> None:
        """Set the files that belong to the request in hand alone."""
        self._change(attachments=list(files))

    # Its question

    def ask(self, question: Question | None, confirmation: Pending | None = None) -> None:
        """Set the question that `ask_user` will put."""
        self._change_waiting(question=question, confirmation=confirmation, staff_wrote=None)

    def ask_again(self) -> None:
        """Clear the question. Whatever is still open is then checked, and asked anew."""
        self.ask(None)

    def put_again(self) -> None:
        """Repeat the question that stands, so that the next message answers it and not staff."""
        question = self.state.question
        self.ask(question and question.but(), self.state.pending_confirm)

    def yield_to_staff(self, *, is_question: bool) -> None:
        """Note that staff have written, so that a yes may be meant for them."""
        self._change_waiting(staff_wrote="question" if is_question else "statement")

    # The requests that wait

    def queue(self, requests: Sequence[Request]) -> None:
        """Put requests at the front of the queue. The customer is told of any that don't fit."""
        queued, most = [*requests, *self.state.queued], self._limits.max_requests
        self._change_waiting(queued=queued[:most])
        wording = self._reply.wording
        if left := [wording.action(r.tool, r.values) if r.tool else r.text for r in queued[most:]]:
            self._reply.say("too_many_requests", requests=wording("list_separator").join(left))

    def replace_queued(self, position: int, *requests: Request) -> None:
        """Change or remove a request that waits."""
        queued = self.state.queued
        self._change_waiting(queued=[*queued[:position], *requests, *queued[position + 1 :]])

    def join_queued_writes(self, is_joinable: Callable[[Call], bool]) -> None:
        """Propose the writes that come next from the same message, if they lack no value."""
        state = self.state
        ids = self._tools[state.calls[0].tool].ids(state.calls[0].args)
        while state.queued and (later := state.queued[0]).text == state.request.text:
            contract = self._tools.get(later.intent or "")
            if contract is None or later.is_suspended or contract.needs:
                return
            args = contract.usable(
                later.slots if later.intent == state.intent else ids | later.slots
            )
            call = Call(id=f"joined.{len(state.queued)}", tool=contract.name, args=args)
            if contract.missing(args) or not is_joinable(call):
                return
            self.set_calls([*state.calls, call])
            self.replace_queued(0)

    def drop_twins(self, done: Call) -> None:
        """Take the same write out of every request that waits."""
        if self.state.queued:
            self._change_waiting(queued=repeats.without_twins(self._tools, self.state.queued, done))

    def put_aside(self, *, waits_for: str | None = None) -> None:
        """Suspend the request in hand, perhaps until a tool that it needs has succeeded."""
        if self.state.is_busy:
            self.queue([self._suspend().but(waits_for=waits_for)])
        self.ask_again()
        self._assign(request=Request(text=self.state.request.text))

    def wait_for(self, needed: Contract, args: Args) -> None:
        """Put the request in hand aside, and begin a step that it needs."""
        self.put_aside(waits_for=needed.name)
        if not is_pending(self.state, needed, args):
            self.set_intent(needed.name, needed.usable(args))

    def take_up(self, position: int = 0, *, quietly: bool = False) -> None:
        """Make a waiting request the one in hand, or tell the customer why it can't go on."""
        state, request = self.state, self.state.queued[position]
        self.replace_queued(position)
        needed = self._tools.get(request.waits_for or "")
        if needed and not self._memory.has_succeeded(needed, request.values):
            self._hold_back(request, needed)
        elif not (request.tool or request.plan):
            self._reply.say("part_out_of_scope")
        else:
            if request.is_suspended and state.reply.lines and not quietly and not needed:
                self._reply.say("back_to")
            # A later part of a message carries on from the part before.
            completed = (request if request.is_suspended else state.request).completed
            self._assign(
                request=request.but(completed=completed, is_suspended=False, waits_for=None)
            )
            if request.intent:
                self.set_intent(request.intent, request.slots)

    def _hold_back(self, request: Request, needed: Contract) -> None:
        """Park a request while its needed step waits, or give it up if that step has failed."""
        wording, parked = self._reply.wording, self.state.waiting.parked
        if is_pending(self.state, needed, request.values):
            self._reply.add_once(wording("goes_on_later", action=wording.title(request.tool or "")))
            self._change_waiting(parked=parked if request in parked else [*parked, request])
        else:
            self._reply.say("needs_first", action=wording.title(needed.name))
            self.tell_dropped(request)
            self._tell_what_procedures_did([request])

    def _tell_what_procedures_did(self, requests: Sequence[Request]) -> None:
        for request in requests:
            self.tell_what_stands(request.procedure.receipts if request.procedure else ())

    def _clear_intent(self, **more: Any) -> None:
        self._tell_what_procedures_did([self.state.request])
        self._change(
            intent=None, slots={}, missing_slots=[], partial_datetimes={}, procedure=None, **more
        )

    def _suspend(self) -> Request:
        """Take the request out of hand, so that it can be taken up again."""
        request = self.state.request
        self.set_log(None)
        self.drop()
        observations = request.observations if request.plan else []
        return request.but(is_suspended=True, observations=observations)

    def _change(self, **changes: Any) -> None:
        self._assign(request=self.state.request.but(**changes))

    def _change_waiting(self, **changes: Any) -> None:
        self._assign(waiting=self.state.waiting.but(**changes))
