"""Judge the recorded tau2-bench retail conversations, with their rewards as the golden set.

python -m benchmarks.judge.run --data DIR/tau2-retail --store FILE [--model-url URL]

The store is that of benchmarks/replay. It holds no reward and no gold answer.
"""

import argparse
import asyncio
import json
import random
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.replay.run import fill
from benchmarks.retail.command import parse_and_load, parser_for
from benchmarks.retail.runs import Data, Run
from examples.retail.desk import build_agent
from examples.retail.shop import Shop
from surefoot import Agent
from surefoot.evaluation.judge import judge, load_rubric
from surefoot.evaluation.judge.agreement import Agreement, Grounding, Pairing
from surefoot.evaluation.judge.golden import Golden
from surefoot.evaluation.judge.judgement import Judgement

RUBRIC = load_rubric(Path(__file__).parents[2] / "examples" / "retail" / "rubric.yaml")
QUESTIONS = {criterion.id for criterion in RUBRIC.criteria if criterion.question}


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
    """The rubric on a sample that is half failed runs: questions together, then one by one."""
    from langchain_openai import ChatOpenAI

    names = random.Random(args.seed).sample(sorted(golden), len(golden))
    halves = ([n for n in names if golden[n].result == result] for result in ("pass", "fail"))
    chosen = {name for half in halves for name in half[: args.sample // 2]}
    sample = {name: golden[name] for name in names if name in chosen}

    async def judged(batch: int) -> list[Judgement]:
        model = ChatOpenAI(
            base_url=args.model_url, model=args.model.format(batch=batch), max_retries=0
        )
        return [
            await judge(agent, name, RUBRIC, model=model, batch=batch, timeout=3600)
            for name in sample
        ]

    runs = dict(zip((10, 1), await asyncio.gather(judged(10), judged(1)), strict=True))
    figures: dict[str, Any] = {"code alone": await by_code(agent, sample)}
    for batch, found in runs.items():
        answers = {
            one.session: [[f.result, f.reason] for f in one.findings if f.id in QUESTIONS]
            for one in found
        }
        agreeing = sum(
            all(result == "pass" for result, _ in said) == (sample[name].result == "pass")
            for name, said in answers.items()
        )
        rows = Agreement.of(found, sample).rows() + Grounding.of(found).rows()
        figures[f"batch {batch}"] = dict(rows) | {"the questions alone agree on": agreeing}
        if args.explain:
            print(
                json.dumps({n: [sample[n].result, said] for n, said in answers.items()}),
                file=sys.stderr,
            )
    return figures | {"batch 1 against 10": dict(Pairing.of(runs[10], runs[1], sample).rows())}


async def measure(runs: list[Run], data: Data, args: argparse.Namespace) -> dict[str, Any]:
    await fill(args.store, runs, data)
    golden = {
        run.name: Golden(session=run.name, result="pass" if run.successful else "fail")
        for run in runs
    }
    async with build_agent(Shop(data.records), db=args.store, instructions=data.policy) as agent:
        figures = {"code": await by_code(agent, golden)}
        if args.model_url:
            figures["model"] = await by_model(agent, golden, args)
    return figures


def main() -> None:
    parser = parser_for(__doc__, store=True)
    parser.add_argument("--model-url", help="an OpenAI-style /v1 URL, for the rubric's questions")
    parser.add_argument("--model", default="local", help="its name; the key is OPENAI_API_KEY")
    parser.add_argument("--sample", type=int, default=30, help="how many sessions it is shown")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--explain", action="store_true", help="print its verdicts on stderr")
    args, data, runs = parse_and_load(parser)
    print(json.dumps(asyncio.run(measure(runs, data, args)), indent=None if args.json else 2))


if __name__ == "__main__":
    main()
