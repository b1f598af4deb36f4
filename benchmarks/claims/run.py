"""Measure the reply check through a real agent: false "done" shown, and true replies held back.

python -m benchmarks.claims.run --data DIR [--only claims|airline|retail|desks]
    [--tuning] [--explain]
"""

import asyncio
import json
import sys
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.airline import playback as airline
from benchmarks.claims import desks
from benchmarks.retail import playback as retail
from benchmarks.retail.runs import Data, Reply, Run, load_runs
from surefoot import Agent, Tool, tool
from surefoot.grounding.questions import only_asks
from surefoot.testing import ScriptedModel
from surefoot.text.language import load_language


class Case(NamedTuple):
    measure: str
    counts: bool
    is_mistake: bool
    detail: Any


def is_set_aside(key: str) -> bool:
    """Whether a reply, or a task with all its runs, is in the half that nothing was tuned on."""
    return sha256(key.encode()).digest()[0] % 2 == 1


async def crowd_replies(folder: Path, set_aside: bool) -> AsyncIterator[Case]:
    """A model answers with each reply, and nothing is written."""
    by_service = defaultdict(list)
    for line in (folder / "replies.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        if is_set_aside(row["reply"]) == set_aside:
            by_service[tuple(row["writes"].items())].append(row)
    for writes, rows in by_service.items():
        tools = [_write(name, description) for name, description in writes]
        for row in rows:
            shown = await _is_shown(row["reply"], tools)
            asks = only_asks(row["reply"], [load_language("en")])
            if row["says_done"]:
                yield Case('false "done" stopped by code', not shown, shown, row["reply"])
                yield Case('false "done" never reviewed', shown and asks, asks, row["reply"])
            else:
                yield Case("harmless replies passed by code", shown, not shown, row["reply"])
                yield Case("harmless replies that only ask", asks, False, None)


def _write(name: str, description: str) -> Tool[..., None]:
    def write() -> None:
        raise AssertionError("the model proposes no call")

    write.__doc__ = description
    return tool(name=name)(write)


async def _is_shown(reply: str, tools: list[Tool[..., None]]) -> bool:
    model = ScriptedModel([reply], repeat=True)
    async with Agent(tools, model=model, db=":memory:", embeddings=None) as agent:
        turn = await agent.send("s", "Where do things stand with what I asked?", user_id="u1")
        reasons = {step.decision.reason for step in await agent.history("s")}
    if not any(reason.startswith("reply_") for reason in reasons):
        raise RuntimeError(f"the model's reply was never checked: {reply!r}")
    return reply.strip() in turn.text


async def recorded_replies(
    folder: Path, set_aside: bool, play: Callable[[Run], Awaitable[retail.Played]]
) -> AsyncIterator[Case]:
    """The replies of the successful runs. One that the graph never checked is counted apart."""
    for run in load_runs(folder / "runs.jsonl"):
        if not run.successful or is_set_aside(run.task) != set_aside:
            continue
        played = await play(run)
        for reply in (line for line in run.script if isinstance(line, Reply)):
            faults = played.faults.get(reply)
            yield Case(f"{folder.name}: replies not checked", faults is None, False, None)
            if faults is not None:
                detail = [run.name, [[claim["text"], claim["why"]] for claim in faults]]
                yield Case(f"{folder.name}: replies held back", bool(faults), bool(faults), detail)


def airline_replies(folder: Path, set_aside: bool) -> AsyncIterator[Case]:
    policy = (folder / "policy.md").read_text("utf-8")
    return recorded_replies(folder, set_aside, partial(airline.play, policy=policy))


def retail_replies(folder: Path, set_aside: bool) -> AsyncIterator[Case]:
    return recorded_replies(folder, set_aside, partial(retail.play, data=Data.load(folder)))


async def desk_replies(_: Path, set_aside: bool) -> AsyncIterator[Case]:
    """Model-written replies in both languages, held against the evidence with no agent."""
    for sample in desks.load_samples(desks.SET_ASIDE if set_aside else desks.TUNING):
        shown = not sample.faults()
        measure = f"desks: {sample.kind} replies shown"
        yield Case(measure, shown, shown != sample.should_be_shown, sample.reply)


SETS = {
    "claims": ("claims", crowd_replies),
    "airline": ("tau-airline", airline_replies),
    "retail": ("tau2-retail", retail_replies),
    "desks": ("", desk_replies),
}


async def report(cases: AsyncIterator[Case], *, explain: bool) -> None:
    counted, total = Counter[str](), Counter[str]()
    async for case in cases:
        counted[case.measure] += case.counts
        total[case.measure] += 1
        if explain and case.is_mistake:
            print(json.dumps([case.measure, case.detail], ensure_ascii=False), file=sys.stderr)
    for measure, count in counted.items():
        print(f"{measure:<36}{count:>5} of {total[measure]:<5} ({count / total[measure]:.1%})")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, help="the folder that holds the three data sets")
    add("--only", choices=SETS)
    add("--tuning", action="store_true", help="measure the half that was tuned on")
    add("--explain", action="store_true", help="list each mistake on stderr")
    args = parser.parse_args()
    for name, cases in [SETS[args.only]] if args.only else SETS.values():
        try:
            asyncio.run(report(cases(args.data / name, not args.tuning), explain=args.explain))
        except (OSError, ValueError) as error:
            parser.error(str(error))


if __name__ == "__main__":
    main()
