"""The end of a turn: all of it is stored in one fenced transaction, or none of it is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from surefoot.checkpoints import endings, evidence, ledger, outbox, pendings, repeats
from surefoot.checkpoints.arrivals import UNDELIVERED_QUESTION
from surefoot.checkpoints.database import Database
from surefoot.checkpoints.journal import as_columns
from surefoot.checkpoints.lease import Lease, fenced
from surefoot.checkpoints.outbox import Recipient
from surefoot.checkpoints.recorder import Recorder
from surefoot.checkpoints.saver import HeldCheckpoint
from surefoot.checkpoints.sessions import Controls, messages_of
from surefoot.checkpoints.tallies import Tally
from surefoot.state import AgentState, Call, Pending, Turn


@dataclass(frozen=True)
class Finished:
    before: AgentState
    after: AgentState
    checkpoint: HeldCheckpoint
    recorder: Recorder
    reply: Turn
    controls: Controls | None
    paused_trace: str | None


def commit(
    db: Database,
    lease: Lease,
    turn: Finished,
    is_twin: Callable[[Call, Pending], bool],
    recipients: Sequence[Recipient],
) -> set[str]:
    """Store a finished turn and end its lease. Raises `LeaseLost` if another worker has it.

    Returns the queues of the outbox that it has added to.
    """
    session, asked = lease.session, turn.after.pending_confirm
    asked_id = asked.id if asked else None
    chain = evidence.chained(lease.session_id, session["evidence_link"], turn.recorder.evidence)
    with db.transaction(lease.session_id) as tx:
        has_given_up = endings.record(tx, turn.before, turn.after)
        tally = Tally(turn.before, turn.after, turn.recorder.steps, has_given_up)
        fenced(
            tx,
            lease,
            lease_until=0,
            updated_at=tx.now,
            status=turn.after.status,
            steps=session["steps"] + len(turn.recorder.steps),
            asked_id=asked_id,
            asked_by=_asked_by(lease, turn),
            paused_trace=turn.paused_trace,
            evidence=session["evidence"] + len(chain),
            evidence_link=chain[-1].link if chain else session["evidence_link"],
            **tally.columns(),
        )
        if turn.after.cases:
            repeats.refuse_second_review(tx, turn.before, turn.after, is_twin)
        evidence.append(tx, lease.session_id, chain)
        tx.change(
            "UPDATE surefoot_turns SET event = ?, reply = ?, controls = ?, steps = ?, shown = ?,"
            " progress = NULL WHERE session_id = ? AND number = ?",
            turn.after.input.model_dump_json(exclude_defaults=True),
            turn.reply.model_dump_json(exclude_defaults=True),
            turn.controls and turn.controls.model_dump_json(exclude_defaults=True),
            *as_columns(turn.recorder.steps),
            lease.session_id,
            lease.turn,
        )
        turn.checkpoint.store(tx, lease.saved)
        pendings.sync(tx, turn.before, turn.after)
        tally.store(tx)
        for key, outcome in turn.recorder.marks.items():
            ledger.mark(tx, key, outcome)
        if not (recipients := outbox.recipients_of(session, recipients)):
            return set()
        said = messages_of(lease.turn, turn.after.input, turn.reply, turn.controls)
        return outbox.record(tx, lease, recipients, said, turn.before, turn.after)


def _asked_by(lease: Lease, turn: Finished) -> str | None:
    """The key of the event whose reply first put the question that stands after this turn."""
    event, before, after = lease.event, turn.before, turn.after
    earlier: str | None = lease.session["asked_by"]
    if not (after.question or after.waiting.staff_wrote):
        return None
    if event.kind == "undelivered" and event.pending_id == earlier:
        return UNDELIVERED_QUESTION
    # A model's question is among the reply's lines, so it may differ though the state does not.
    is_models = after.question is not None and after.question.kind == "model"
    is_put_anew = event.is_from_customer and (is_models or earlier == UNDELIVERED_QUESTION)
    if is_put_anew or _question_in(before) != _question_in(after):
        return event.key
    return earlier


def _question_in(state: AgentState) -> tuple[object, ...]:
    """What sets a question apart: the same words may be asked about another order."""
    waiting = state.waiting
    return waiting.question, waiting.confirmation, waiting.staff_wrote, state.intent, state.slots
