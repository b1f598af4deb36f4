"""What a replay compares: decisions, calls, what the customer read, and the public fields."""

from difflib import unified_diff
from typing import Any

import yaml

from surefoot.checkpoints.journal import Step
from surefoot.dialogue.reply import turn_of
from surefoot.jsonable import Json
from surefoot.state import AgentState
from surefoot.tools.registry import Registry

_IDS: dict[str, Any] = {
    "session_id": True,
    "pending": {"id", "session_id", "calls"},
    "receipts": {"__all__": {"id", "summary", "title", "details"}},
}


def gist(step: Step, state: AgentState, tools: Registry) -> dict[str, Json]:
    """A step and the state after it, less every private field and id."""
    verdict = step.decision.verdict
    found: dict[str, Json] = {
        "node": step.node,
        # After `answer`, the reply's status says whether the turn ends or waits.
        "next": None if step.node == "answer" else verdict,
        "reason": step.decision.reason,
        "language": state.language,
        "intent": state.intent,
        "slots": state.slots,
        "missing_slots": state.missing_slots,
        "calls": [{call.tool: call.args} for call in state.calls],
        "reply": state.reply.lines and {"text": state.reply.lines},
    }
    if verdict in ("ask_user", "escalate", "end"):
        turn = turn_of(state, tools)
        if state.question and state.question.buttons:  # They add nothing to the question's words.
            turn = turn.but(choices=state.question.choices)
        found["reply"] = turn.model_dump(mode="json", exclude=_IDS, exclude_defaults=True)
        found["reply"]["text"] = turn.text.splitlines()
    return {name: value for name, value in found.items() if value}


def diff(number: int, recorded: Json, today: Json) -> str:
    """Two gists of a step, as a unified diff."""
    then, now = (
        yaml.safe_dump(side, sort_keys=False, allow_unicode=True, width=200).splitlines()
        for side in (recorded, today)
    )
    names = f"step {number}, as recorded", f"step {number}, today"
    return "\n".join(unified_diff(then, now, *names, lineterm=""))
