"""What the agent would do now: a turn on a copy of the session, which stops short of a write."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

from surefoot.checkpoints import repeats, sessions
from surefoot.checkpoints.journal import RecordedTurn, Step, recorded_turns
from surefoot.checkpoints.ledger import LedgerEntry, Write
from surefoot.checkpoints.recorder import Notes, Recorder
from surefoot.checkpoints.repeats import Twins
from surefoot.dialogue.reply import Reply, turn_of
from surefoot.execution.protocols import Past, Unrecorded
from surefoot.execution.run import Run, TextRule
from surefoot.execution.services import Services
from surefoot.graph.builder import Invocation
from surefoot.llm.plan_cache import Experience
from surefoot.replay.recording import after_turn, recorder_after
from surefoot.runtime.worker import Worker
from surefoot.staff.casework import ReadOnlyLedger
from surefoot.state import ANSWER_TO_STAFF, AgentState, Args, Event, Frozen, Outcome
from surefoot.state.session import TAKEN_OVER
from surefoot.tools.verdicts import Review

_LEFT_TO_STAFF = ("with_staff", ANSWER_TO_STAFF, TAKEN_OVER)
_MOST_REHEARSED = 6


class SuggestedCall(Frozen):
    tool: str
    args: Args
    summary: str


class Suggestion(Frozen):
    """The reply that the agent would send, and the writes that it would ask about or make."""

    text: str = ""
    calls: list[SuggestedCall] = []
    tokens: int = 0
    cost: float = 0


async def suggest(worker: Worker, session_id: str) -> Suggestion:
    """Answer the customer's latest messages as if staff had not had the session."""
    stored = await worker.db.run(sessions.state, session_id)
    turns = await worker.db.run(recorded_turns, session_id)
    if not (groups := _to_answer(turns)):
        return Suggestion()
    services = _beside_staff(worker.services)
    # A planner reads the conversation. The local reader has to go through it, to know its place.
    groups = groups[-1 if services.models.has("strong_model") else -_MOST_REHEARSED :]
    unread = {turn.number for group in groups for turn in group if _is_unread(turn)}
    past = Past()
    for turn in (turn for turn in turns if turn.number not in unread):
        past = after_turn(past, turn.event, turn.steps, turn.reply)
    tokens, cost = await worker.db.run(sessions.spend_on_suggestions, session_id, 0, 0)
    state = start = stored.but(
        cases=[case for case in stored.cases if case.pending.kind != "handoff"],
        waiting=stored.waiting.but(staff_wrote=None),
        memory=stored.memory.but(
            tokens=stored.memory.tokens + tokens, cost=stored.memory.cost + cost
        ),
    )
    ledger, recorders, shown = _Ledger(worker.db, stored.user_id), list[Recorder](), None
    photos = worker.deliveries.photos(session_id)
    try:
        for number, group in enumerate(groups, turns[-1].number + 1):
            said = reduce(Event.followed_by, (turn.event for turn in group))
            event = Event.new("message", pending_id=shown and shown.id).made_of(said.messages)
            recorders.append(recorder_after(number, turns[-1].steps[-1].number + 1, past, []))
            run = Run(services, recorders[-1], _Effects(past), ledger, store=worker.db)
            invocation = Invocation(
                replace(run, switches=worker.switchboard.disabled, photos=photos)
            )
            try:
                last, _ = await worker.machine.run(invocation, state.but(event=event))
            except _WouldWrite as stop:
                last = stop.state
            past = after_turn(past, event, recorders[-1].steps, turn_of(last, services.tools))
            is_over = last.status == "running" or last.handoff
            state, shown = (start, None) if is_over else (last, last.pending_confirm)
    finally:
        spent: list[Step | Notes] = [part for one in recorders for part in one.steps]
        spent += [one.notes for one in recorders]
        tokens, cost = sum(part.tokens for part in spent), sum(part.cost for part in spent)
        await worker.db.run(sessions.spend_on_suggestions, session_id, tokens, cost)
    return _suggestion(last, services).but(tokens=tokens, cost=cost)


def _to_answer(turns: Sequence[RecordedTurn]) -> list[list[RecordedTurn]]:
    """The messages left to staff, split where staff replied. Failing those, the last message."""
    groups: list[list[RecordedTurn]] = [[]]
    for turn in turns:
        if _is_unread(turn):
            groups[-1].append(turn)
        elif turn.event.kind == "reply":
            groups.append([])
        elif turn.event.is_from_customer:
            groups = [[]]
    messages = [[turn] for turn in turns if turn.event.kind == "message" and not _is_refused(turn)]
    return [group for group in groups if group] or messages[-1:]


def _is_unread(turn: RecordedTurn) -> bool:
    return turn.event.kind == "message" and turn.steps[0].decision.reason in _LEFT_TO_STAFF


def _is_refused(turn: RecordedTurn) -> bool:
    return any(item.withholds_message for step in turn.steps for item in step.shown)


def _suggestion(state: AgentState, services: Services) -> Suggestion:
    wording = Reply(state, services).wording
    held = [case.call for case in state.cases if case.call and case.opened_by == state.input.nonce]
    calls = [
        SuggestedCall(tool=c.tool, args=c.args, summary=wording.action(c.tool, c.args, c.labels))
        for c in (*held, *state.calls)
        if services.is_write(c)
    ]
    # Staff have the session already, and nothing has been sent for review.
    untrue = wording("handoff"), wording("with_reviewer")
    lines = turn_of(state, services.tools).text.split("\n")
    return Suggestion(text="\n".join(line for line in lines if line not in untrue), calls=calls)


def _beside_staff(services: Services) -> Services:
    """Nothing is learnt from a suggestion, and no message needs passing to a person."""
    return replace(
        services,
        experience=Experience(),
        start_with_staff=False,
        message_rules=[_RefusalsOnly(rule.name, rule) for rule in services.message_rules],
        message_conditions=[
            when for when in services.message_conditions if not isinstance(when.verdict, Review)
        ],
    )


@dataclass(frozen=True)
class _RefusalsOnly:
    name: str
    rule: TextRule

    async def judge(
        self, state: AgentState, run: Run, text: str, *, confirming: bool = False
    ) -> Outcome | None:
        verdict = await self.rule.judge(state, run, text)
        return None if verdict and verdict.status == "held" else verdict


@dataclass(frozen=True)
class _Effects(Unrecorded):
    earlier: Past

    async def past(self) -> Past:
        return self.earlier


class _WouldWrite(Exception):
    def __init__(self, state: AgentState) -> None:
        self.state = state


class _Ledger(ReadOnlyLedger):
    """Every write begins in the ledger, so none gets past this one."""

    async def twins(self, state: AgentState, tool: str, fingerprint: str, since: float) -> Twins:
        return await self.db.run(repeats.find, state, tool, fingerprint, since)

    async def start(self, state: AgentState, write: Write) -> LedgerEntry:
        raise _WouldWrite(state)
