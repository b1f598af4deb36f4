"""Formats 1 and 2 kept the state as some thirty flat fields, and a call as twenty."""

from copy import deepcopy

from pydantic_core import from_json, to_json

from surefoot.checkpoints.changes import apply_change, changes
from surefoot.checkpoints.database import Row, Transaction
from surefoot.checkpoints.migrations.format_1 import complete
from surefoot.jsonable import Json
from surefoot.state import AgentState

_STATE = {
    "host": "time_zone locale context attachments",
    "waiting": "question confirmation staff_wrote queued parked",
    "reply": "lines receipts failed",
}
_CALL = {
    "consent": "asked confirmed twin_at duplicate_warning preface checked_in near_yes",
    "review": "waived approvals was_held",
    "attempt": "retries backup_for secret_turn",
}
_RENAMED = {
    "pending_confirm": "confirmation",
    "notice": "duplicate_warning",
    "attempts": "retries",
    "request": "text",
    "halves": "partial_datetimes",
    "hunch": "likely_intent",
}


def upgrade_session(tx: Transaction, session: Row) -> None:
    """Rewrite a session's journal, its unfinished turn and its checkpoint."""
    rows = tx.rows(
        "SELECT * FROM surefoot_turns WHERE session_id = ? ORDER BY number", session["id"]
    )
    events = [from_json(row["event"]) for row in rows]
    first_user = next((e["previous"] for e in events if e.get("previous")), session["user_id"])
    upgrade, updates = _Upgrade(session["id"], first_user), []
    for row, event in zip(rows, events, strict=True):
        steps, reply, progress = (
            row[c] and from_json(row[c]) for c in ("steps", "reply", "progress")
        )
        if steps:
            upgrade.turn(event, steps, reply)
        elif progress:
            unfinished = deepcopy(upgrade)
            unfinished.turn(event, progress["steps"], progress["state"])
            progress["state"] = unfinished.state(progress["state"]).model_dump(mode="json")
        shown = steps and [step.pop("shown", []) for step in steps]
        documents = upgrade.event(event), steps, shown, reply, progress
        updates.append(
            [*(d and to_json(d).decode() for d in documents), session["id"], row["number"]]
        )
    for row in tx.rows("SELECT * FROM surefoot_checkpoints WHERE thread_id = ?", session["id"]):
        sql = "UPDATE surefoot_checkpoints SET checkpoint = ? WHERE thread_id = ? AND id = ?"
        if row["checkpoint"]:
            tx.change(
                sql, upgrade.checkpoint(from_json(row["checkpoint"])), session["id"], row["id"]
            )
    sql = "UPDATE surefoot_turns SET event = ?, steps = ?, shown = ?, reply = ?, progress = ?"
    for update in updates:
        tx.change(f"{sql} WHERE session_id = ? AND number = ?", *update)


class _Upgrade:
    """Follows a session's old journal, and gives each part of it today's shape."""

    def __init__(self, session_id: str, user_id: str) -> None:
        self._old: Json = {"session_id": session_id, "user_id": user_id}
        self._event, self._sent_for = dict[str, Json](), dict[str, str]()
        self._last = self.state(self._old)

    def turn(self, event: Json, steps: Json, reply: Json) -> None:
        """Rewrite each step's changes, as the difference between the states around it."""
        self._event = event
        for step in steps:
            for path, value in step.get("changes", {}).items():
                apply_change(self._old, path, value)
            for call in self._old.get("calls", [])[:1] if step["node"] == "execute" else ():
                self._sent_for[_key(call)] = self._old["user_id"]
            state = self.state(self._old)
            step["changes"], self._last = changes(vars(self._last), vars(state)), state
        complete({"steps": steps, "reply": reply}, event)

    def checkpoint(self, checkpoint: Json) -> str:
        values, versions = checkpoint["channel_values"], checkpoint["channel_versions"]
        state = self.state(values).model_dump(mode="json", include=set(AgentState.model_fields))
        of_langgraph = {k: v for k, v in values.items() if k.startswith(("branch:", "__"))}
        checkpoint["channel_values"] = of_langgraph | state
        checkpoint["channel_versions"] = dict.fromkeys(state, max(versions.values())) | versions
        return to_json(checkpoint).decode()

    def state(self, old: Json) -> AgentState:
        old = deepcopy(old)
        complete(old, self._event)
        new = _grouped(old, _STATE) | {"request": self._request(old)}
        for name in ("queued", "parked"):
            new["waiting"][name] = [
                self._request(task) | {"is_suspended": task.get("completed") is not None}
                for task in old.get(name, [])
            ]
        for name in ("cases", "under_way"):
            new[name] = [self.event(record) for record in old.get(name, [])]
        return AgentState.model_validate(new | {"event": self.event(old.get("event"))})

    def event(self, old: Json) -> Json:
        """An event, or any other record that may hold a call."""
        return old | {"call": self._call(old["call"])} if old and old.get("call") else old

    def _request(self, old: Json) -> Json:
        new = _grouped(old, {})
        return new | {
            "calls": [self._call(call) for call in old.get("calls", [])],
            "plan": None if old.get("plan") is None else _grouped(old["plan"], {}),
            "completed": old.get("completed") or [],
        }

    def _call(self, old: Json) -> Json:
        new = _grouped(old, _CALL)
        new["attempt"]["sent_for"] = self._sent_for.get(_key(old))
        return new


def _grouped(old: Json, groups: dict[str, str]) -> Json:
    """The fields under today's names, and gathered into groups. Models ignore what is left over."""
    new = {_RENAMED.get(name, name): value for name, value in old.items()}
    return new | {g: {k: new[k] for k in names.split() if k in new} for g, names in groups.items()}


def _key(call: Json) -> str:
    return str((call.get("asked") or call)["id"])
