"""Recorded writes, right and wrong, put to the reviewer with the conversation that led to them."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel

from benchmarks.retail.runs import Call, Reply, Run, Said, load_runs
from surefoot import Agent, AgentState, Limits, tool
from surefoot.checkpoints.shown import Shown, ShownTurn
from surefoot.execution import run as running
from surefoot.execution.protocols import NoLedger, Past, Unrecorded
from surefoot.execution.reviews import Opinion
from surefoot.execution.rules import as_text
from surefoot.state import Event, Observation, Outcome

_CHANGES = ("book_", "cancel_", "update_", "send_", "modify_", "return_", "exchange_")
_OF_EACH = 20
_TODAY = datetime(2024, 5, 15, 15, tzinfo=UTC)  # The airline's policy gives this as the time.


@dataclass(frozen=True)
class Case:
    domain: str
    run: Run
    write: Call
    is_right: bool
    policy: str


def cases(data: Path, *, set_aside: bool) -> Iterator[Case]:
    """From each domain, 20 writes that its labels lack and 20 that they hold."""
    airline = json.loads((data / "tau-airline" / "gold.json").read_text("utf-8"))
    retail = json.loads((data / "tau2-retail" / "expected.json").read_text("utf-8"))
    gold = {"tau-airline": airline, "tau2-retail": {k: v["writes"] for k, v in retail.items()}}
    for domain, labels in gold.items():
        policy = (data / domain / "policy.md").read_text("utf-8")
        step = 2 if domain == "tau-airline" else 1  # Only even airline tasks are recorded.
        runs = load_runs(data / domain / "runs.jsonl")
        random.Random(0).shuffle(runs)
        for is_right in (False, True):
            by_run = [
                [
                    Case(domain, run, write, is_right, policy)
                    for write in run.calls
                    if write.name.startswith(_CHANGES) and not write.failed
                    if _is_among(write, labels[run.task]) == is_right
                ]
                for run in runs
                if run.successful == is_right or (is_right and domain == "tau-airline")
            ]
            # A run gives a second write only if there are too few runs.
            found = [some[n] for n in range(5) for some in by_run if n < len(some)]
            # The other half makes up the number where this one has too few.
            found.sort(key=lambda case: int(case.run.task) // step % 2 != set_aside)
            yield from found[:_OF_EACH]


async def judge(case: Case, reviewer: BaseChatModel) -> Opinion:
    """The reviewer's opinion, from the prompt that a live turn would build."""

    @tool(read_only=True)
    def nothing() -> None:
        """An agent needs a tool."""

    limits = Limits(model_timeout=3600)
    agent = Agent(
        [nothing], db=":memory:", reviewer=reviewer, instructions=case.policy, limits=limits
    )
    *earlier, last = _turns(case)

    class Recorded(Unrecorded):
        async def past(self) -> Past:
            return Past(turns=earlier)

    run = replace(running.Run.outside_turn(agent._worker.services, NoLedger()), effects=Recorded())
    run.recorder.notes.shown += last.shown
    state = AgentState(user_id=case.run.user_id, event=last.event)
    subject = as_text(case.write.name, case.write.args)
    return await run.services.reviewer.ask(state, run, "write", [subject])


def _turns(case: Case) -> list[ShownTurn]:
    turns: list[ShownTurn] = []
    for line in case.run.script:
        if isinstance(line, Said):
            event = Event.new("message", text=line.text, at=_TODAY)
            turns.append(ShownTurn(len(turns) + 1, event, [], ""))
        elif turns and isinstance(line, Reply):
            turns[-1].reply = line.text
        for call in line if isinstance(line, tuple) else ():
            if call is case.write:
                return turns
            result = json.loads(call.output) if call.output.startswith(("{", "[")) else call.output
            failure = Outcome(status="refused", message=call.output)
            outcome = failure if call.failed else Outcome(status="ok", result=result)
            seen = Observation(call_id="", tool=call.name, args=call.args, outcome=outcome)
            turns[-1].shown = [*turns[-1].shown, Shown(observation=seen)]
    raise LookupError("the write is not in its run")


def _is_among(write: Call, labelled: list[dict[str, Any]]) -> bool:
    return any(g["name"] == write.name and _agrees(write.args, g["arguments"]) for g in labelled)


def _agrees(given: Any, label: Any) -> bool:
    """The order of a list of ids is free, and a recorded object may have further fields."""
    if isinstance(given, dict) and isinstance(label, dict):
        return all(_agrees(given.get(name), value) for name, value in label.items())
    if isinstance(given, list) and isinstance(label, list) and len(given) == len(label):
        are_ids = all(isinstance(item, str) for item in (*given, *label))
        return sorted(given) == sorted(label) if are_ids else all(map(_agrees, given, label))
    return bool(given == label)
