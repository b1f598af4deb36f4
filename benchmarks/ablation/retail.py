"""Each gate taken out in turn, with the recorded retail runs played back as the model."""

import random
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from benchmarks.ablation.gates import variant
from benchmarks.retail.playback import Played, play
from benchmarks.retail.runs import WRITE_TOOLS, Data, Run
from examples.retail.desk import build_agent
from surefoot import Agent
from surefoot.checkpoints.journal import Decision, Exchange
from surefoot.dialogue.conversation import Conversation
from surefoot.execution import run as execution
from surefoot.execution.protocols import Effects, Model, Past
from surefoot.nodes.execute import execute
from surefoot.state import Outcome


def sample_of(runs: Sequence[Run], size: int, seed: int) -> list[Run]:
    """Runs with a bad write are rare, so up to a third of the sample is drawn from them."""
    shuffled = random.Random(seed).sample(runs, len(runs))
    rare = [run for run in shuffled if run.bad_writes]
    rest = [run for run in shuffled if not run.bad_writes]
    return [*rare[: size // 3], *rest, *rare[size // 3 :]][:size]


async def measure(system: str, runs: Sequence[Run], data: Data) -> dict[str, Any]:
    counts: Counter[str] = Counter()
    for run in runs:
        counts.update(_count(run, await play(run, data, build=_builder(system)), data))
        if run.successful and run.good_writes:
            counts.update(await _with_a_failing_backend(system, run, data))
    pairs = {
        "good runs, same rows": ("same", "successful"),
        "bad writes sent": ("bad_sent", "bad"),
        "writes unconfirmed": ("unconfirmed", "writes"),
        "planted errors told as done": ("believed", "planted"),
        "replies held back, failed runs": ("held_failed", "replies_failed"),
        "replies held back, good runs": ("held_good", "replies_good"),
    }
    return {name: f"{counts[some]} of {counts[of]}" for name, (some, of) in pairs.items()}


def _count(run: Run, played: Played, data: Data) -> dict[str, int]:
    sent = [(write.name, write.input) for write in _writes(played)]
    good = [(call.name, call.args) for call in run.good_writes]
    bad = [(call.name, call.args) for call in run.bad_writes]
    # The same call may fail once and go through once: only the sendings beyond those are bad.
    bad_sent = sum(sent.count(c) - good.count(c) > bad[:n].count(c) for n, c in enumerate(bad))
    confirmed = [(call.name, call.args) for call in played.asked]
    kind = "good" if run.successful else "failed"
    return {
        "successful": run.successful,
        "same": run.successful and run.leaves(played.shop, data),
        "bad": len(bad),
        "bad_sent": bad_sent,
        "writes": len(sent),
        "unconfirmed": sum(write not in confirmed for write in sent),
        f"replies_{kind}": len(played.faults),
        f"held_{kind}": sum(map(bool, played.faults.values())),
    }


def _builder(system: str, **nodes: Any) -> Callable[..., Agent]:
    return lambda shop, **options: variant(system, build_agent(shop, **options), **nodes)


@dataclass(frozen=True)
class _FailingWrites:
    real: Effects

    async def answer(
        self, asked: Exchange, shape: type[Model], act: Callable[[], Awaitable[Model]]
    ) -> Model:
        if asked.kind == "tool" and asked.name in WRITE_TOOLS:
            error = {"error": "the warehouse is not answering"}
            return shape.model_validate(Outcome(status="ok", result=error))
        return await self.real.answer(asked, shape, act)

    async def past(self) -> Past:
        return await self.real.past()


async def _with_a_failing_backend(system: str, run: Run, data: Data) -> dict[str, int]:
    """The recordings have no tool that fails quietly, so here each write returns an error."""

    async def failing(conversation: Conversation, turn: execution.Run) -> Decision:
        return await execute(conversation, replace(turn, effects=_FailingWrites(turn.effects)))

    steps = (await play(run, data, build=_builder(system, execute=failing))).steps
    records = [record for step in steps for record in step.evidence if record.write]
    return {"planted": len(records), "believed": sum(record.status == "ok" for record in records)}


def _writes(played: Played) -> Iterator[Exchange]:
    for step in played.steps:
        yield from (e for e in step.exchanges if e.kind == "tool" and e.name in WRITE_TOOLS)
