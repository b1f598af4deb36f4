"""Retail tasks played live, by Surefoot and by LangChain's `create_agent`.

    python -m benchmarks.live.run --data DIR/tau2-retail --record run.json \\
        --agent-model openai:gpt-5.4 --customer-model openai:gpt-5.4-mini --trials 4
    python -m benchmarks.live.run --data DIR/tau2-retail --replay run.json

Models are named as for LangChain's `init_chat_model`, and take their keys from the environment.
A recording holds the transcripts, and replays with no provider.
"""

import argparse
import asyncio
import json
import random
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from langchain_core.messages import messages_from_dict

from benchmarks.live.agents import CONTENDERS
from benchmarks.live.conversation import Task, converse
from benchmarks.retail.runs import Data, gold_runs
from surefoot.evaluation.intervals import pass_hat
from surefoot.testing import ScriptedModel


def load_tasks(folder: Path, data: Data) -> tuple[dict[str, Task], dict[str, int]]:
    """Each task by its id, and how many writes it takes."""
    tasks, writes = {}, {}
    written = json.loads((folder / "tasks.json").read_text("utf-8"))
    for task, (gold, changes) in zip(written, gold_runs(folder, data), strict=True):
        parts = task["user_scenario"]["instructions"]
        situation = "\n".join(text for name, text in parts.items() if text and name != "domain")
        must_say = task["evaluation_criteria"]["communicate_info"] or []
        tasks[task["id"]] = Task(task["id"], situation, gold.user_id, changes, must_say)
        writes[task["id"]] = len(gold.good_writes)
    return tasks, writes


def drawn(writes: dict[str, int], count: int, seed: int) -> list[str]:
    """Tasks at random: half with one write, and half with several."""
    shuffled = random.Random(seed).sample(sorted(writes), len(writes))
    several = [id for id in shuffled if writes[id] > 1][: count // 2]
    return [*several, *[id for id in shuffled if writes[id] == 1][: count - len(several)]]


async def play_all(options: argparse.Namespace, folder: str) -> dict[str, Any]:
    data = Data.load(options.data)
    tasks, writes = load_tasks(options.data, data)
    tape = json.loads(options.replay.read_text("utf-8")) if options.replay else None
    chosen = options.tasks or drawn(
        {k: n for k, n in writes.items() if k not in options.skip}, options.sample, options.seed
    )
    names = list(tape or ()) or [
        f"{who}/{id}/{trial}"
        for who in options.contenders
        for id in chosen
        for trial in range(options.trials)
    ]
    room = asyncio.Semaphore(options.at_once)

    def models(name: str) -> dict[str, Any]:
        if tape:
            return {
                side: ScriptedModel(messages_from_dict(said))
                for side, said in tape[name]["answers"].items()
            }
        from langchain.chat_models import init_chat_model

        named = {"agent": options.agent_model, "customer": options.customer_model}
        who = name.split("/")[0]
        return {
            side: init_chat_model(model.format(contender=who), **options.settings)
            for side, model in named.items()
        }

    async def play(name: str) -> dict[str, Any]:
        who, id, trial = name.split("/")
        async with room:
            db = options.db or str(Path(folder, "desk.db"))
            return await converse(who, tasks[id], data, models(name), db, f"{id}-{trial}")

    return dict(zip(names, await asyncio.gather(*map(play, names)), strict=True))


def summary(played: dict[str, Any], contender: str) -> dict[str, Any]:
    own = {name: one["figures"] for name, one in played.items() if name.startswith(contender)}
    by_task: dict[str, list[bool]] = {}
    for name, figures in own.items():
        by_task.setdefault(name.split("/")[1], []).append(
            figures["right_records"] and figures["told"]
        )
    passes, k = [(sum(one), len(one)) for one in by_task.values()], min(map(len, by_task.values()))
    rates = {f"pass^{n}": round(pass_hat(passes, n).value, 3) for n in sorted({1, k})}
    totals = {key: sum(one[key] for one in own.values()) for key in next(iter(own.values()))}
    return {"conversations": len(own), **rates, **totals}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--data", type=Path, required=True)
    add("--agent-model", help="{contender} in a name is filled in")
    add("--customer-model")
    add(
        "--settings",
        type=json.loads,
        default={},
        help='for both models, as JSON: {"base_url": ...}',
    )
    add("--contenders", nargs="+", choices=CONTENDERS, default=list(CONTENDERS))
    add("--tasks", nargs="+", metavar="ID", help="in place of a sample")
    add("--skip", nargs="+", metavar="ID", default=[], help="tasks to leave out of the sample")
    add("--sample", type=int, default=16)
    add("--seed", type=int, default=0)
    add("--trials", type=int, default=1)
    add("--at-once", type=int, default=8)
    add("--db", help="a new store in which to keep Surefoot's sessions")
    add("--record", type=Path)
    add("--replay", type=Path)
    options = parser.parse_args()
    if not (options.replay or (options.agent_model and options.customer_model)):
        parser.error("give --agent-model and --customer-model, or --replay")
    with TemporaryDirectory() as folder:
        played = asyncio.run(play_all(options, folder))
    if options.record:
        options.record.write_text(json.dumps(played, indent=1, ensure_ascii=False), "utf-8")
    contenders = dict.fromkeys(name.split("/")[0] for name in played)
    print(json.dumps({who: summary(played, who) for who in contenders}, indent=1))


if __name__ == "__main__":
    main()
