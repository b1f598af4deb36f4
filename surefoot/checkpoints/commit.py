"""The end of a turn: all of it is stored in one fenced transaction, or none of it is."""

from collections.abc import Callable
from dataclasses import dataclass

from surefoot.checkpoints import endings, evidence, ledger, pendings, repeats
from surefoot.checkpoints.database import Database
from surefoot.checkpoints.journal import STEPS
from surefoot.checkpoints.lease import Lease, fenced
from surefoot.checkpoints.recorder import Recorder
from surefoot.checkpoints.saver import HeldCheckpoint
from surefoot.checkpoints.tallies import Tally
from surefoot.state import AgentState, Call, Pending, Turn


@dataclass(frozen=True)
class Finished:
    before: AgentState
    after: AgentState
    checkpoint: HeldCheckpoint
    recorder: Recorder
    reply: Turn
    paused_trace: str | None


def commit(
    db: Database, lease: Lease, turn: Finished, is_twin: Callable[[Call, Pending], bool]
) -> None:
    """Store a finished turn and end its lease. Raises `LeaseLost` if another worker has it."""
    session, asked = lease.session, turn.after.pending_confirm
    asked_id = asked.id if asked else None
    chain = evidence.chained(lease.session_id, session["evidence_link"], turn.recorder.evidence)
    tally = Tally(turn.before, turn.after, turn.recorder.steps)
    with db.transaction(lease.session_id) as tx:
        fenced(
            tx,
            lease,
            lease_until=0,
            updated_at=tx.now,
            status=turn.after.status,
            steps=session["steps"] + len(turn.recorder.steps),
            asked_id=asked_id,
            asked_by=session["asked_by"] if asked_id == session["asked_id"] else lease.event.key,
            paused_trace=turn.paused_trace,
            evidence=session["evidence"] + len(chain),
            evidence_link=chain[-1].link if chain else session["evidence_link"],
            **tally.columns(),
        )
        if turn.after.cases:
            repeats.refuse_second_review(tx, turn.before, turn.after, is_twin)
        evidence.append(tx, lease.session_id, chain)
        tx.change(
            "UPDATE surefoot_turns SET event = ?, reply = ?, steps = ?, progress = NULL"
            " WHERE session_id = ? AND number = ?",
            turn.after.input.model_dump_json(exclude_defaults=True),
            turn.reply.model_dump_json(exclude_defaults=True),
            STEPS.dump_json(turn.recorder.steps, exclude_defaults=True).decode(),
            lease.session_id,
            lease.turn,
        )
        turn.checkpoint.store(tx, lease.session_id)
        pendings.sync(tx, turn.before, turn.after)
        if turn.before.cases:
            endings.record(tx, turn.before, turn.after)
        tally.store(tx)
        for key, outcome in turn.recorder.marks.items():
            ledger.mark(tx, key, outcome)
