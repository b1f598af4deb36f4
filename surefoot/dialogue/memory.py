"""What a session keeps of its past, within bounds that keep its state small."""

from typing import Any

from surefoot.jsonable import clip
from surefoot.policies.limits import Limits
from surefoot.state import AgentState, Args, Owner, Plan, Question, Request
from surefoot.tools.contract import Contract
from surefoot.tools.procedures import UNNAMED

_SUCCESSES = 16
_DONE = 5
_WHEN = "@"
"""Beside the arguments of a success, its time. No argument can have this name."""


class SessionMemory(Owner):
    OWNS = {"memory"}

    def __init__(self, state: AgentState, limits: Limits) -> None:
        super().__init__(state)
        self._limits = limits

    def fold(self, last_turn: int, summary: str) -> None:
        """Have a summary stand for the turns up to this one, in what a model is shown."""
        self._set(folded=last_turn, summary=summary)

    def focus_on(self, contract: Contract, args: Args) -> None:
        """Remember the ids among these arguments, for "that order"."""
        if ids := {k: v for k, v in contract.ids(args).items() if not k.startswith(UNNAMED)}:
            self._set(focus=self.state.memory.focus | ids)

    def forget_id(self, slot: str) -> None:
        """Stop taking "that order" for a value that has been refused."""
        self._set(focus={k: v for k, v in self.state.memory.focus.items() if k != slot})

    def note_found(self, result: object) -> None:
        """Remember what a search has just found, or with `None` that the subject has changed."""
        if result != self.state.memory.last_found:
            self._set(last_found=result)

    def note_request(self, intent: str | None) -> None:
        """Remember the request last taken up, or that the model has the last word."""
        self._set(last_intent=intent)

    def note_success(self, tool: str, args: Args) -> None:
        """Remember that a tool which others need has run with these arguments."""
        succeeded = self.state.memory.succeeded
        now = {_WHEN: self.state.input.at.timestamp()}
        earlier = [other for other in succeeded.get(tool, []) if other | now != args | now]
        self._set(succeeded=succeeded | {tool: [*earlier, args | now][-_SUCCESSES:]})

    def note_failure(self, tool: str, args: Args) -> None:
        """Forget that a check has passed for these arguments, since it now says no."""
        succeeded = self.state.memory.succeeded
        left = [other for other in succeeded.get(tool, []) if not args.items() <= other.items()]
        self._set(succeeded=succeeded | {tool: left})

    def has_succeeded(self, needed: Contract, args: Args, *, ever: bool = False) -> bool:
        """Whether `needed` has run for the same values of the arguments that it shares.

        Unless `ever` will do, it must have run within its `valid_for`.
        """
        shared, lifetime = needed.usable(args).items(), None if ever else needed.valid_for
        since = (self.state.input.at - lifetime).timestamp() if lifetime else 0
        return any(
            all(earlier.get(name) == value for name, value in shared)
            and earlier.get(_WHEN, 0) >= since
            for earlier in self.state.memory.succeeded.get(needed.name, [])
        )

    def forget_successes(self) -> None:
        """Have every needed step run again."""
        self._set(succeeded={})

    def note_objection(self, fingerprint: str, known: str, objection: str) -> None:
        """Remember that the reviewer has objected to a write."""
        objections = [*self.state.memory.objections.items(), (fingerprint, (known, objection))]
        self._set(objections=dict(objections[-self._limits.max_calls_per_step :]))

    def note_done(self, action: str) -> None:
        """Remember a write that went through, in words."""
        self._set(done=[*self.state.memory.done, clip(action, 200)][-_DONE:])

    def note_turn(self) -> None:
        """Remember a secret's question, since its answer may come after it has been replaced."""
        state = self.state
        memory, is_asked = state.memory, bool(state.question and state.question.is_secret)
        self._set(
            owes_secret=(is_asked or memory.owes_secret) and not state.input.is_from_customer,
            left_secret=is_asked or (memory.left_secret and bool(state.handoff or state.queued)),
            turned_down=None if state.input.is_from_customer else memory.turned_down,
        )

    def note_turned_down(self) -> None:
        """Remember the request in hand as it was made, unless a part of it has been carried out."""
        state, request = self.state, self.state.request
        log = request.procedure
        has_written = request.completed or state.reply.receipts or (log and log.receipts)
        if state.input.is_from_customer and not has_written:
            slots = request.slots if log is None or log.args is None else log.args
            plan = None if request.intent else Plan()
            anew = Request(text=request.text, intent=request.intent, slots=slots, plan=plan)
            self._set(turned_down=anew)

    def take_turned_down(self) -> Request | None:
        request = self.state.memory.turned_down
        self._set(turned_down=None)
        return request

    def note_unanswered(self, question: Question | None) -> None:
        """Remember what the customer may be answering, in case this turn asks something else."""
        if question and (question.kind != "open" or question.offers_person):
            self._set(unanswered=self.state.memory.unanswered or question.text or question.kind)

    def note_answered(self) -> None:
        """The customer has spoken, so the question that they get next is the one they will see."""
        self._set(unanswered="")

    def miss(self) -> None:
        """Count a message that brought the work no further."""
        self._set(misses=self.state.memory.misses + 1)

    def lose_patience(self) -> None:
        """Have the next question offer a person."""
        self._set(misses=self._limits.max_misses)

    def note_language(self, *, is_asked_for: bool) -> None:
        """Note whether the session's language is one that the customer asked for."""
        self._set(asked_for_language=is_asked_for)

    def progress(self) -> None:
        """End a run of misses."""
        self._set(misses=0)

    def start_over(self) -> None:
        """Forget what was being spoken of."""
        self._set(focus={}, last_intent=None, misses=0)

    def spend(self, tokens: int, cost: float) -> None:
        """Count a step's model calls against the session's budget."""
        if tokens or cost:
            memory = self.state.memory
            self._set(tokens=memory.tokens + tokens, cost=memory.cost + cost)

    def _set(self, **changes: Any) -> None:
        self._assign(memory=self.state.memory.but(**changes))
