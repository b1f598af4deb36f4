"""What format 1 did not note, worked out from what it did."""

from itertools import islice

from surefoot.checkpoints import endings, ledger
from surefoot.checkpoints.changes import states
from surefoot.checkpoints.database import Row, Transaction
from surefoot.checkpoints.journal import recorded_turns
from surefoot.checkpoints.tallies import Tally
from surefoot.jsonable import Json
from surefoot.state import Approval
from surefoot.text.templates import show


def complete(document: Json, event: Json) -> None:
    """Add the missing fields to a state, or to a turn's steps and reply.

    A store of format 2 may lack them too, since its migration left the documents as they were.
    """
    if "steps" in document and event.get("by"):
        document["steps"][0]["decision"]["person"] = event["by"]
    if event.get("kind") == "reply" and "steps" not in document:
        document["staff_wrote"] = document.get("staff_wrote") or "statement"
    cases = document.get("cases", [])
    holders = [document, document.get("reply") or {}, *document.get("queued", []), *cases]
    for holder in holders:
        for call in filter(None, [*holder.get("calls", []), holder.get("call")]):
            if (codes := call.get("waived")) and not call.get("approvals"):
                call["approvals"] = [{"by": event.get("by", ""), "at": event["at"], "codes": codes}]
        for name in ("receipts", "completed", "earlier"):
            for receipt in (r for r in holder.get(name) or () if not r.get("summary")):
                action, details = receipt["tool"].replace("_", " "), show(receipt["args"])
                receipt["summary"] = f"{action} ({details})" if details else action


def tally(tx: Transaction, session: Row, version: int) -> None:
    """Work out what later formats note as each turn commits. Format 2 noted only some of it."""
    turns, columns = recorded_turns(tx, session["id"]), dict[str, object]()
    every = states(session["id"], session["user_id"], turns)
    before = next(every)
    for turn in turns:
        *_, after = islice(every, len(turn.steps))
        has_given_up = endings.record(tx, before, after)
        tally, event = Tally(before, after, turn.steps, has_given_up), turn.event
        columns |= tally.columns()
        tally.store(tx)
        if version == 1 and event.kind == "review" and event.verdict and event.by:
            call = before.case(event.pending_id).call
            ledger.note_approvals(
                tx, call.key if call else "", [Approval(by=event.by, at=event.at)]
            )
        before = after
    if columns:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        sql = f"UPDATE surefoot_sessions SET {assignments} WHERE id = ?"
        tx.change(sql, *columns.values(), session["id"])
