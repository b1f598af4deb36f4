"""What a model is shown, and what its repeated write may do, in played-back conversations.

python -m benchmarks.prompts.run --data DIR [--half tuning] [--runs N]
"""

import argparse
import asyncio
import json
from collections import Counter
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from benchmarks.airline import playback as airline
from benchmarks.retail import playback as retail
from benchmarks.retail.playback import Played
from benchmarks.retail.runs import Data, Reply, Run, Said, load_runs
from surefoot import Agent, tool
from surefoot.jsonable import leaves
from surefoot.testing import ScriptedModel, call

_FOLDED = "earlier in this conversation"


def is_held_out(run: Run) -> bool:
    """Whether its task had no part in tuning. The airline's tasks all have even numbers."""
    return int(run.task) % 4 == (2 if run.name.startswith("gpt-4o") else 3)


def values_shown(run: Run, played: Played) -> Counter[str]:
    """For each right write: whether its prompt has every value that the conversation held."""
    counts, held, prompts = Counter[str](), "", {line: prompt for prompt, line in played.prompts}
    for line in run.script:
        if isinstance(line, Said | Reply):
            held += line.text.casefold()
            continue
        for write in (c for c in line if c in played.asked and not c.failed and line in prompts):
            values = {str(value).casefold() for value in leaves(write.args)}
            shown = " ".join(message.text for message in prompts[line][1:]).casefold()
            counts.update(writes=1, whole=all(v in shown for v in values if v in held))
        held += "".join(made.output for made in line).casefold()
    return counts


def prefixes(played: Played) -> Counter[str]:
    prompts = [prompt for prompt, _ in played.prompts]
    counts = Counter[str]()
    for before, after in pairwise(prompts):
        if _FOLDED in after[1].text and after[1] != before[1]:
            counts.update(folds=1)
        else:
            counts.update(prompts=1, continued=after[: len(before)] == before)
    return counts


async def played_back(runs: list[Run], play: Callable[..., Awaitable[Played]]) -> dict[str, Any]:
    counts = Counter[str](runs=len(runs))
    for run in runs:
        played = await play(run)
        counts.update(values_shown(run, played) + prefixes(played))
        yeses = (await play(run, type_yes=True)).yeses
        counts.update(yeses=len(yeses), taken=sum(yeses.values()))
    return dict(counts)


async def repeated_writes(path: Path) -> dict[str, int]:
    """Writes that run on a change or a no, with a planner and a reviewer that always agree."""
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    rows, row, written = [row for row in rows if row["label"] in ("change", "no")], {}, []

    @tool(confirm="{quote}", quote=lambda: row["question"])
    def act(values: dict[str, str]) -> None:
        """Carry out what was proposed."""
        written.append(values)

    model = ScriptedModel([lambda prompt: call("act", values=row["proposed"])], repeat=True)
    async with Agent([act], db=":memory:", model=model) as agent:
        for number, case in enumerate(rows):
            row.update(case)
            send = partial(agent.send, str(number), user_id=str(number))
            if not (await send(f"Please arrange {json.dumps(row['proposed'])}")).pending:
                raise RuntimeError(f"row {number} did not pause on a confirmation")
            await send(row["reply"])
    return {"replies": len(rows), "writes": len(written)}


async def measure(folder: Path, half: str, most: int | None) -> dict[str, Any]:
    def chosen(name: str) -> list[Run]:
        runs = [run for run in load_runs(folder / name / "runs.jsonl") if run.successful]
        return [r for r in runs if is_held_out(r) == (half == "report")][:most]

    data = Data.load(folder / "tau2-retail")
    policy = (folder / "tau-airline" / "policy.md").read_text("utf-8")
    return {
        "retail": await played_back(chosen("tau2-retail"), partial(retail.play, data=data)),
        "airline": await played_back(chosen("tau-airline"), partial(airline.play, policy=policy)),
        "consent": await repeated_writes(folder / "consent" / "dev.jsonl"),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of the data sets")
    parser.add_argument("--half", choices=["report", "tuning"], default="report")
    parser.add_argument("--runs", type=int, help="at most so many of each set")
    options = parser.parse_args()
    print(json.dumps(asyncio.run(measure(options.data, options.half, options.runs)), indent=1))
