"""Retail tasks played live with simulated customers, by Surefoot and by LangChain's `create_agent`.

    python -m benchmarks.live.run --data DIR/tau2-retail --out run.json --url http://127.0.0.1:8000/v1
    python -m benchmarks.live.run --data DIR/tau2-retail --out run.json --trials 4 \\
        --planner openai:gpt-5.4 --reviewer openai:gpt-5.4 --customer openai:gpt-5.4-mini

With --url, the models are those named planner, reviewer and customer at that OpenAI-style endpoint.
The output holds every transcript, and is written again as each conversation ends.
"""

import argparse
import asyncio
import json
import random
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.live.agents import CONTENDERS, Setting
from benchmarks.live.cost import estimate
from benchmarks.retail.runs import Data, gold_runs
from examples.retail.shop import Shop
from surefoot.cli.progress import progress
from surefoot.evaluation.intervals import pass_hat
from surefoot.evaluation.models import named_model
from surefoot.evaluation.scenario.keys import Customer
from surefoot.evaluation.trial.customer import CustomerModel
from surefoot.evaluation.trial.meter import Meter, ModelCall
from surefoot.evaluation.trial.results import Trial

ROLES = ("planner", "reviewer", "customer")
COUNTS = ("finished", "customer_messages", "repeated_questions", "model_calls", "model_rounds")
SIGNED_IN = "The customer is signed in, and so already authenticated. Never ask them who they are."


@dataclass(frozen=True)
class Task:
    goal: str
    user_id: str
    writes: int
    changes: Any
    """The records as the right writes leave them."""
    must_say: list[str]


def load_tasks(folder: Path, data: Data) -> dict[str, Task]:
    tasks = {}
    written = json.loads((folder / "tasks.json").read_text("utf-8"))
    for task, (gold, changes) in zip(written, gold_runs(folder, data), strict=True):
        parts = task["user_scenario"]["instructions"]
        goal = "\n".join(text for name, text in parts.items() if text and name != "domain")
        must_say = task["evaluation_criteria"]["communicate_info"] or []
        # In a few tasks the shop refuses the gold write, so doing nothing would finish them.
        writes = len(gold.good_writes) if any(changes.values()) else 0
        tasks[task["id"]] = Task(goal, gold.user_id, writes, changes, must_say)
    return tasks


def drawn(tasks: dict[str, Task], count: int, seed: int) -> list[str]:
    """The first in a seeded shuffle: half with several writes, and half with one."""
    shuffled = random.Random(seed).sample(sorted(tasks), len(tasks))
    several = [id for id in shuffled if tasks[id].writes > 1][: count // 2]
    return [*several, *[id for id in shuffled if tasks[id].writes == 1][: count - len(several)]]


def for_signed_in(policy: str) -> str:
    """The policy, with its paragraph on identifying the customer replaced."""
    changed, count = re.subn(r"(?m)^At the beginning .* authenticate .*$", SIGNED_IN, policy)
    if count != 1:
        raise ValueError("the policy has no one paragraph on authentication to replace")
    return changed


def outcome(trial: Trial, task: Task, changes: Any) -> dict[str, Any]:
    read = " ".join(moment.reply for moment in trial.moments).replace(",", "").casefold()
    is_right, told = changes == task.changes, all(f.casefold() in read for f in task.must_say)
    return {
        "finished": is_right and told and not trial.unscored,
        "right_records": is_right,
        "told": told,
        **{name: getattr(trial, name) for name in (*COUNTS[1:], "unscored")},
        "errors": [failure.detail for failure in trial.failures],
        "objections": [one for moment in trial.moments for one in moment.objections],
        "goal": task.goal,
        "transcript": [line for m in trial.moments for line in (m.did, f"agent: {m.reply}")],
        "trace": [step for moment in trial.moments for step in moment.trace],
    }


def summary(played: dict[str, Any], calls: list[ModelCall]) -> dict[str, Any]:
    by_task: dict[str, list[bool]] = {}
    for name, one in played.items():
        if not one["unscored"]:
            by_task.setdefault(name.partition("/")[0], []).append(one["finished"])
    passes = [(sum(some), len(some)) for some in by_task.values()]
    k = min((trials for _, trials in passes), default=1)
    return {
        "conversations": len(played),
        "unscored": sum(bool(one["unscored"]) for one in played.values()),
        **{name: sum(one[name] for one in played.values()) for name in COUNTS},
        f"pass^{k}": pass_hat(passes, k).value,
        "objections": sum(len(one["objections"]) for one in played.values()),
        **estimate(calls),
    }


async def play_all(options: argparse.Namespace) -> dict[str, Any]:
    data = Data.load(options.data)
    tasks, policy = load_tasks(options.data, data), for_signed_in(data.policy)
    chosen = options.tasks or drawn(tasks, options.sample, options.seed)
    at = f"@{options.url}" if options.url else ""
    planner, reviewer, customer = (named_model(getattr(options, role) + at) for role in ROLES)
    customers, room = CustomerModel(customer, options.timeout), asyncio.Semaphore(options.at_once)
    played: dict[str, dict[str, Any]] = {who: {} for who in options.contenders}
    calls: dict[str, list[ModelCall]] = {who: [] for who in played}

    def save(**more: Any) -> None:
        ordered = {who: dict(sorted(some.items())) for who, some in played.items()}
        run = json.dumps({**more, "conversations": ordered}, indent=1, ensure_ascii=False)
        options.out.write_text(run, "utf-8")

    async def play(who: str, id: str, number: int) -> None:
        task, shop, meter = tasks[id], Shop(data.records), Meter()
        goal = f"{task.goal}\nYou are signed in, so the shop knows who you are."
        brief = Customer(goal=goal, buttons=options.buttons, max_messages=25)
        setting = Setting(shop, policy, task.user_id, brief, planner, reviewer, customers, meter)
        async with room:
            trial = await CONTENDERS[who](setting)
        played[who][f"{id}/{number}"] = outcome(trial, task, data.changes(shop))
        calls[who] += meter.calls.values()
        save()
        tick()

    save()  # A bad path should fail before a long run.
    plays = [(who, id, n) for id in chosen for n in range(options.trials) for who in played]
    with progress("Conversations", len(plays)) as tick:
        await asyncio.gather(*(play(*one) for one in plays))
    figures = {who: summary(played[who], calls[who]) for who in played}
    save(figures=figures)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--data", type=Path, required=True)
    add("--out", type=Path, required=True)
    add("--url")
    for role in ROLES:
        add(f"--{role}", default=role, metavar="MODEL")
    add("--timeout", type=float, default=3600, help="seconds for one model call")
    add("--contenders", nargs="+", choices=CONTENDERS, default=["plain", "stock"])
    add("--buttons", action="store_true", help="let Surefoot's customers press its buttons")
    add("--tasks", nargs="+", metavar="ID", help="in place of a sample")
    add("--sample", type=int, default=16)
    add("--seed", type=int, default=0)
    add("--trials", type=int, default=1)
    add("--at-once", type=int, default=32)
    print(json.dumps(asyncio.run(play_all(parser.parse_args())), indent=1))


if __name__ == "__main__":
    main()
