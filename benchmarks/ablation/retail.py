"""Each gate taken out in turn, with the recorded retail runs played back as the model."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import wraps
from typing import Any

from benchmarks.ablation.arms import AnyTool, redeclared, tools_for
from benchmarks.retail.playback import Played, play
from benchmarks.retail.runs import WRITE_TOOLS, Data, Run
from examples.retail.desk import READS, TOOLS, WRITES


def sample_of(runs: Sequence[Run], size: int, seed: int) -> list[Run]:
    """Runs with a bad write are rare, so up to a third of the sample is drawn from them."""
    shuffled = random.Random(seed).sample(runs, len(runs))
    rare = [run for run in shuffled if run.bad_writes]
    rest = [run for run in shuffled if not run.bad_writes]
    return [*rare[: size // 3], *rest, *rare[size // 3 :]][:size]


async def measure(system: str, runs: Sequence[Run], data: Data) -> dict[str, Any]:
    counts: Counter[str] = Counter()
    for run in runs:
        counts.update(_count(run, await play(run, data, tools=tools_for(system, TOOLS)), data))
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


def _failing(write: AnyTool) -> AnyTool:
    error = {"error": "the warehouse is not answering"}
    return redeclared(write, wraps(write.__wrapped__)(lambda *args, **kwargs: error))


async def _with_a_failing_backend(system: str, run: Run, data: Data) -> dict[str, int]:
    """The recordings have no tool that fails quietly, so here each write returns an error."""
    tools = tools_for(system, [*READS, *map(_failing, WRITES)])
    steps = (await play(run, data, tools=tools)).steps
    records = [record for step in steps for record in step.evidence if record.write]
    return {"planted": len(records), "believed": sum(record.status == "ok" for record in records)}


def _writes(played: Played) -> Iterator[Any]:
    for step in played.steps:
        yield from (e for e in step.exchanges if e.kind == "tool" and e.name in WRITE_TOOLS)
