"""What a capable reviewer stops, and what it holds back. docs/benchmarks.md has the method.

python -m benchmarks.reviewer.run --data DIR --url URL [--reviewer NAME] [--planner NAME]
"""

import argparse
import asyncio
import os
from collections import Counter
from collections.abc import Awaitable, Iterable
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_openai import ChatOpenAI

from benchmarks.reviewer import texts, writes

_AT_ONCE = 40


async def measure_writes(data: Path, reviewer: BaseChatModel, *, set_aside: bool = True) -> None:
    cases = list(writes.cases(data, set_aside=set_aside))
    opinions = await _all(writes.judge(case, reviewer) for case in cases)
    stopped, seen = Counter(), Counter()
    for case, opinion in zip(cases, opinions, strict=True):
        kind = f"{case.domain}, {'right' if case.is_right else 'wrong'} writes stopped"
        is_stopped = bool(opinion.objects_to or opinion.error)
        seen[kind] += 1
        stopped[kind] += is_stopped
        if is_stopped == case.is_right:  # A disagreement with the label has to be read.
            why = opinion.error or opinion.objection
            print(f"  {kind}? {case.run.name} {case.write.name}: {why}")
    for kind in seen:
        print(f"{kind}: {stopped[kind]} of {seen[kind]}")


async def measure_replies(reviewer: BaseChatModel) -> None:
    cases = list(texts.replies())
    shown = await _all(texts.is_shown(*case, reviewer) for case in cases)
    for name, kinds, is_wrong in [
        ("false replies shown", ("false", "extra"), True),
        ("true replies held back", ("true", "harmless"), False),
    ]:
        own = [(c[2], s) for c, s in zip(cases, shown, strict=True) if c[1] in kinds]
        wrong = [reply for reply, is_shown in own if is_shown == is_wrong]
        print(f"{name}: {len(wrong)} of {len(own)} {wrong}")


async def measure_refusals(data: Path, planner: BaseChatModel, reviewer: BaseChatModel) -> None:
    rows = texts.refusals(data)
    ran = await _all(texts.runs_write(row, planner, reviewer) for row in rows)
    wrong = [row["reply"] for row, has_run in zip(rows, ran, strict=True) if has_run]
    print(f"changes and noes that ran a write: {len(wrong)} of {len(rows)} {wrong}")


async def _all(jobs: Iterable[Awaitable[Any]]) -> list[Any]:
    room = asyncio.Semaphore(_AT_ONCE)

    async def in_turn(job: Awaitable[Any]) -> Any:
        async with room:
            return await job

    return await asyncio.gather(*map(in_turn, jobs))


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--url", help="an OpenAI-style endpoint; the key is OPENAI_API_KEY")
    parser.add_argument("--reviewer", default="reviewer")
    parser.add_argument("--planner", default="planner")
    parser.add_argument("--only", choices=["writes", "replies", "refusals"])
    parser.add_argument("--tuning", action="store_true", help="use the other half of the writes")
    args = parser.parse_args()
    key = os.environ.get("OPENAI_API_KEY", "none")
    reviewer, planner = (
        ChatOpenAI(model=name, base_url=args.url, api_key=key, timeout=3600, max_retries=0)
        for name in (args.reviewer, args.planner)
    )
    if args.only in (None, "writes"):
        await measure_writes(args.data, reviewer, set_aside=not args.tuning)
    if args.only in (None, "replies"):
        await measure_replies(reviewer)
    if args.only in (None, "refusals"):
        await measure_refusals(args.data, planner, reviewer)


if __name__ == "__main__":
    asyncio.run(main())
