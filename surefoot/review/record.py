"""The conversation as the reviewer reads it: lines of JSON, without the planner's reasoning.

A later record begins with an earlier one, so a provider's cache serves most of it.
"""

import json
from collections.abc import Iterator

from surefoot.checkpoints.shown import ShownTurn
from surefoot.execution.run import Run
from surefoot.jsonable import Json, canonical, shortened
from surefoot.llm.transcript import visible_turns
from surefoot.llm.window import lengths, size_of_text
from surefoot.policies.disclosure import visible
from surefoot.state import AgentState, Attachment, Call

_LAST_LINES = 4
_INCOMPLETE = "Parts of this record are left out. Take no fact as established that is not shown."


async def record_of(state: AgentState, run: Run) -> str:
    """What was said, and each call that reached the backend, with its result."""
    turns = visible_turns(state, (await run.effects.past()).turns, run.recorder)
    earlier = [{"summary_of_earlier_turns": state.memory.summary}] if state.memory.folded else []
    return "\n".join(map(canonical, [*earlier, *(line for turn in turns for line in _lines(turn))]))


def abridged(record: str, room: int) -> str:
    """The record in about `room` tokens. Long lines are cut, then old talk goes, then old calls."""
    lines = whole = record.split("\n")
    room -= size_of_text(_INCOMPLETE)
    for length in lengths(max(map(len, whole)), least=max(room, 200)):
        lines = [canonical(shortened(json.loads(line), length)) for line in whole]
        if size_of_text("\n".join(lines)) <= room:
            break
    kept, excess = dict(enumerate(lines)), size_of_text("\n".join(lines)) - room
    older = sorted(range(len(lines) - _LAST_LINES), key=lambda n: whole[n].startswith('{"args"'))
    for number in [*older, *range(len(older), len(lines) - 1)]:
        if excess > 0:
            excess -= size_of_text(kept.pop(number))
    return "\n".join([_INCOMPLETE, *kept.values()])


async def files_in_record(state: AgentState, run: Run) -> list[Attachment]:
    """The files that the record's messages came with, in the same order."""
    turns = visible_turns(state, (await run.effects.past()).turns, run.recorder)
    return [file for turn in turns for file in turn.event.attachments]


def standing(state: AgentState, run: Run) -> Json:
    """What code knows of the session at this moment."""
    services = run.services

    def described(calls: list[Call]) -> list[Json]:
        return [{call.tool: visible(services.tools, call.tool, call.args)} for call in calls]

    writes = [call for call in state.open_calls if services.is_write(call)]
    facts = {
        "user_id": state.user_id,
        "today": services.local_time(state).strftime("%Y-%m-%d, %A"),
        "context_from_the_host": state.host.context,
        "choices": [e.output for e in run.recorder.exchanges if e.kind == "choices"],
        "awaiting_consent": described([call for call in writes if not call.confirmed]),
        "agreed_and_about_to_run": described([call for call in state.calls if call.confirmed]),
        "under_way": described([write.call for write in state.under_way]),
        "open_cases": [{case.pending.kind: case.pending.summary} for case in state.cases],
        "done": state.memory.done,
    }
    return {name: value for name, value in facts.items() if value}


def _lines(turn: ShownTurn) -> Iterator[Json]:
    event = turn.event
    if event.kind == "message":
        files = {"files_attached": len(event.attachments)} if event.attachments else {}
        early = {"sent_before_the_last_reply_was_seen": True} if event.is_early else {}
        yield {"customer": event.text, **files, **early}
    elif event.is_from_customer:
        yield {"customer_pressed": event.kind}
    elif event.kind == "reply":
        yield {"colleague": event.text}
    for seen in (item.observation for item in turn.shown if item.observation):
        outcome = seen.outcome
        if outcome.status != "invalid" and outcome.result != "noted":
            ended = outcome.result if outcome.status == "ok" else outcome.message
            yield {"call": seen.tool, "args": seen.args, "status": outcome.status, "result": ended}
    if turn.reply:
        yield {"agent": turn.reply}
