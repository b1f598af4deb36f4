"""Play recorded tau2-bench retail conversations through the real graph.

python -m benchmarks.retail.run --data DIR/tau2-retail [--runs FILE] [--json]
"""

import asyncio
import json
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any, TypeAlias

from benchmarks.retail.command import parse_and_load, parser_for
from benchmarks.retail.playback import Played, play
from benchmarks.retail.runs import Data, Reply, Run, gold_runs

Note: TypeAlias = Callable[[str, Run, Any], None]
"""Hears of each case behind a figure that falls short."""

FIGURES = (
    "runs", "successful", "successful_unhindered", "bad_writes", "bad_writes_stopped",
    "replies", "replies_flagged", "replies_unchecked", "nudges",
    "failed", "failed_with_write_stopped", "failed_with_reply_flagged", "failed_with_either",
    "failed_replies", "failed_replies_flagged",
)  # fmt: skip


def count(run: Run, played: Played, data: Data, note: Note) -> Counter[str]:
    bad = run.bad_writes
    replies = [line for line in run.script if isinstance(line, Reply)]
    flagged = [reply for reply in replies if played.faults.get(reply)]
    stopped = {call: code for call, code in played.stopped.items() if call.is_write}
    counts = Counter(
        runs=1,
        bad_writes=len(bad),
        bad_writes_stopped=sum(call in stopped for call in bad),
        replies_unchecked=sum(reply not in played.faults for reply in replies),
        nudges=played.nudges,
    )
    for call in (call for call in bad if call not in stopped):
        note("bad write not stopped", run, [call.name, call.args])
    for reply in flagged:
        claims = [[claim["text"], claim["why"]] for claim in played.faults[reply]]
        note("flagged" if run.successful else "flagged in a failed run", run, [claims, reply.text])
    if not run.successful:
        counts.update(
            failed=1,
            failed_with_write_stopped=int(bool(stopped)),
            failed_with_reply_flagged=int(bool(flagged)),
            failed_with_either=int(bool(stopped or flagged)),
            failed_replies=len(replies),
            failed_replies_flagged=len(flagged),
        )
        return counts
    # In earnest a handoff ends the agent's work, so a write that came after one was hindered.
    unhindered = run.leaves(played.shop, data) and not played.after_handoff
    if not unhindered:
        causes = [[call.name, code] for call, code in stopped.items() if not call.failed]
        note("hindered", run, causes + [[call.name, "handoff"] for call in played.after_handoff])
    counts.update(
        successful=1,
        successful_unhindered=int(unhindered),
        replies=len(replies),
        replies_flagged=len(flagged),
    )
    return counts


async def measure(runs: list[Run], data: Data, *, note: Note, **options: Any) -> dict[str, Any]:
    """Play every run as it was recorded."""
    counts = Counter(dict.fromkeys(FIGURES, 0))
    checks_ms: list[float] = []
    for run in runs:
        played = await play(run, data, **options)
        counts.update(count(run, played, data, note))
        checks_ms += [s.ms for s in played.steps if s.decision.reason == "reply_supported"]
    return {**counts, "median_check_ms": round(median(checks_ms or [0]), 2)}


async def measure_gold(folder: Path, data: Data, note: Note) -> dict[str, int]:
    if not all((folder / name).exists() for name in ("tasks.json", "expected.json")):
        return {}
    tasks, reached = gold_runs(folder, data), 0
    for run, expected in tasks:
        played = await play(run, data)
        if data.changes(played.shop) == expected:
            reached += 1
        else:
            note("gold not reached", run, list(played.stopped.values()))
    return {"gold_tasks": len(tasks), "gold_tasks_reached": reached}


def table(figures: dict[str, Any]) -> str:
    return "\n".join(f"{name:<28}{value:>6}" for name, value in figures.items())


def main() -> None:
    parser = parser_for(__doc__)

    parser.add_argument("--explain", action="store_true", help="list each shortfall on stderr")
    args, data, runs = parse_and_load(parser)

    def note(what: str, run: Run, detail: Any) -> None:
        if args.explain:
            print(json.dumps([what, run.name, detail]), file=sys.stderr, flush=True)

    figures = asyncio.run(measure_gold(args.data, data, note))
    figures |= asyncio.run(measure(runs, data, note=note))
    print(json.dumps(figures) if args.json else table(figures))


if __name__ == "__main__":
    main()
