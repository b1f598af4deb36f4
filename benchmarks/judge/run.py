"""Judge the recorded tau2-bench retail conversations, with their rewards as the golden set.

python -m benchmarks.judge.run --data DIR/tau2-retail --store FILE [--model-url URL]

The store is that of benchmarks/replay.py. It holds no reward and no gold answer.
"""

import argparse
import asyncio
import json
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.replay.run import fill
from benchmarks.retail.command import parse_and_load, parser_for
from benchmarks.retail.runs import Data, Run
from examples.retail.desk import build_agent
from examples.retail.shop import Shop
from surefoot import Agent
from surefoot.evaluation.judge import Dossier, judge, load_rubric
from surefoot.evaluation.judge.agreement import Agreement, Grounding, Pairing
from surefoot.evaluation.judge.golden import Golden

RUBRIC = load_rubric(Path(__file__).parents[2] / "examples" / "retail" / "rubric.yaml")


async def by_code(agent: Agent, golden: dict[str, Golden]) -> dict[str, Any]:
    rubric = RUBRIC.but(criteria=[c for c in RUBRIC.criteria if c.code])
    found = [await judge(agent, name, rubric) for name in golden]
    rewards = Counter(gold.result for gold in golden.values())
    failures = Counter(
        (finding.id, golden[one.session].result)
        for one in found
        for finding in one.findings
        if finding.result == "fail"
    )
    return dict(Agreement.of(found, golden).rows() + Grounding.of(found).rows()) | {
        f"{c.id} fails": f"{failures[c.id, 'fail']} of {rewards['fail']} failed runs, "
        f"{failures[c.id, 'pass']} of {rewards['pass']} successful"
        for c in rubric.criteria
    }


async def by_model(
    agent: Agent, golden: dict[str, Golden], args: argparse.Namespace
) -> dict[str, Any]:
    """The questions alone, on the shortest sessions and the longest: together, then one by one."""
    from langchain_openai import ChatOpenAI

    model = ChatOpenAI(
        base_url=args.model_url,
        api_key="none",
        model="local",
        max_tokens=args.max_tokens,
        max_retries=0,
    )
    rubric = RUBRIC.but(criteria=[c for c in RUBRIC.criteria if c.question])
    sizes = {name: len((await Dossier.load(agent, name)).text) for name in golden}
    by_size = sorted(sizes, key=sizes.__getitem__)
    names = list(dict.fromkeys([*by_size[: args.shortest], by_size[-1]]))
    options = {"model": model, "context": args.context, "timeout": 900}
    figures: dict[str, Any] = {"characters": {name: sizes[name] for name in names}}
    runs = []
    for batch in (10, 1):
        runs.append([await judge(agent, name, rubric, batch=batch, **options) for name in names])
        findings = (finding for one in runs[-1] for finding in one.findings)
        causes = Counter(f"{f.result}: {f.reason.partition(':')[0]}" for f in findings)
        figures[f"batch {batch}"] = dict(Grounding.of(runs[-1]).rows()) | causes
    return figures | {"batch 1 against 10": dict(Pairing.of(runs[0], runs[1], golden).rows())}


async def measure(runs: list[Run], data: Data, args: argparse.Namespace) -> dict[str, Any]:
    await fill(args.store, runs, data)
    golden = {
        run.name: Golden(session=run.name, result="pass" if run.successful else "fail")
        for run in runs
    }
    async with build_agent(Shop(data.records), db=args.store) as agent:
        figures = {"code": await by_code(agent, golden)}
        if args.model_url:
            figures["model"] = await by_model(agent, golden, args)
    return figures


def main() -> None:
    parser = parser_for(__doc__, store=True)
    parser.add_argument("--model-url", help="an OpenAI-style /v1 URL, for the rubric's questions")
    parser.add_argument("--shortest", type=int, default=3, help="how many sessions it is shown")
    parser.add_argument("--context", type=int, default=8192, help="its window, in tokens")
    parser.add_argument("--max-tokens", type=int, default=96)
    args, data, runs = parse_and_load(parser)
    print(json.dumps(asyncio.run(measure(runs, data, args)), indent=None if args.json else 2))


if __name__ == "__main__":
    main()
