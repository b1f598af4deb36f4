"""Replay the recorded tau2-bench retail conversations, as they are and with one rule changed.

python -m benchmarks.replay.run --data DIR/tau2-retail --store FILE [--json]

The runs are first played into the store, which is kept: a later run plays only what it lacks.
"""

import asyncio
import json
import runpy
import sys
from datetime import timedelta
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.retail.command import parse_and_load, parser_for
from benchmarks.retail.playback import play
from benchmarks.retail.runs import Call, Data, Run
from examples.retail import rules, writes
from examples.retail.desk import LIMITS, TOOLS, build_agent
from examples.retail.shop import Shop
from surefoot import Context, Refuse, Step
from surefoot.testing import ScriptedModel

RETURN = "return_delivered_order_items"
# Many runs have one customer, whose writes in another run must not be called repeats.
_APART = LIMITS.model_copy(update={"repeat_window": timedelta(microseconds=1)})
OLD_RULE = rules.refundable_to


class CountingShop(Shop):
    touches = 0

    def __getattribute__(self, name: str) -> Any:
        if name in ("users", "orders", "products"):
            self.touches += 1
        return super().__getattribute__(name)


def refundable_to(ctx: Context, order_id: str, payment_method_id: str) -> Refuse | None:
    """The changed rule: no refunds to PayPal. No tool alters what this or the old rule reads."""
    if refusal := OLD_RULE(ctx, order_id, payment_method_id):
        return refusal
    if ctx.deps.methods(order_id)[payment_method_id]["source"] == "paypal":
        return Refuse("no_paypal", "We no longer refund to PayPal.")
    return None


def first_affected_call(run: Run, data: Data) -> Call | None:
    """From the recording and the shop's file alone: the customer's own return, made to PayPal."""
    for call in run.calls:
        # The backend accepts a return of no items. Here the tool's contract stops it first.
        if call.name == RETURN and not call.failed and call.args["item_ids"]:
            is_own = data.records["orders"][call.args["order_id"]]["user_id"] == run.user_id
            if is_own and call.args["payment_method_id"].startswith("paypal_"):
                return call
    return None


def first_step_to_check(call: Call, steps: list[Step]) -> int | None:
    """Where the journal shows the rule being asked about this call."""
    asked = (
        step.number
        for step in steps
        for exchange in step.exchanges
        if exchange.kind == "rules"
        and exchange.input["rule"] == refundable_to.__name__
        and exchange.input["args"] == call.args
    )
    return next(asked, None)


async def fill(store: Path, runs: list[Run], data: Data) -> None:
    """Play the runs that the store lacks, each as a session with the run's name."""
    under_way = store.with_name(f"{store.name}.playing")
    async with build_agent(Shop(data.records), db=store) as agent:
        held = {session.id for session in await agent.sessions(2**31 - 1)}
        if under_way.exists() and (cut_short := under_way.read_text("utf-8")) in held:
            await agent.forget(cut_short)
            held.remove(cut_short)
    for number, run in enumerate(runs, 1):
        if run.name not in held:
            under_way.write_text(run.name, "utf-8")
            await play(run, data, db=store, session=run.name, limits=_APART)
            under_way.unlink()
            _progress("played", number, runs)


async def replay_all(
    store: Path, runs: list[Run], data: Data, *, changed: bool
) -> tuple[dict[str, int], dict[str, int]]:
    """The step at which each diverging session diverged, and the counts."""
    tools, fresh = TOOLS, [refundable_to.__name__] if changed else []
    if changed:
        with patch.object(rules, fresh[0], refundable_to):
            deployed = runpy.run_path(writes.__file__)
        tools = [deployed[RETURN] if tool.name == RETURN else tool for tool in TOOLS]
    shop, model = CountingShop(data.records), ScriptedModel([])
    diverged, steps = {}, 0
    async with build_agent(shop, tools, db=store, model=model, instructions=data.policy) as agent:
        for number, run in enumerate(runs, 1):
            found = await agent.replay(run.name, fresh_rules=fresh)
            steps += len(found.steps)
            if found.diverged:
                diverged[run.name] = found.diverged.number
                if not changed:
                    print(f"{run.name} diverged:\n{found.diff}", file=sys.stderr)
            _progress("replayed", number, runs)
    return diverged, {
        "sessions": len(runs),
        "steps": steps,
        "diverged": len(diverged),
        "backend_touches": shop.touches,
        "records_changed": sum(map(len, data.changes(shop).values())),
        "model_calls": len(model.prompts),
    }


async def with_rule_changed(store: Path, runs: list[Run], data: Data) -> dict[str, Any]:
    named, changed = await replay_all(store, runs, data, changed=True)
    async with build_agent(Shop(data.records), db=store) as agent:
        expected = {
            run.name: first_step_to_check(call, await agent.history(run.name))
            for run in runs
            if (call := first_affected_call(run, data))
        }
    check = {
        "expected": len(expected),
        "named_at_the_expected_step": len(named.items() & expected.items()),
        "missed": sorted(name for name, _ in expected.items() - named.items()),
        "named_wrongly": sorted(name for name, _ in named.items() - expected.items()),
    }
    return changed | check


async def measure(store: Path, runs: list[Run], data: Data) -> dict[str, Any]:
    await fill(store, runs, data)
    _, as_recorded = await replay_all(store, runs, data, changed=False)
    print(f"as recorded: {as_recorded}", file=sys.stderr)
    return {"as_recorded": as_recorded, "rule_changed": await with_rule_changed(store, runs, data)}


def holds(figures: dict[str, Any]) -> bool:
    same, changed = figures["as_recorded"], figures["rule_changed"]
    faults = [same[name] for name in ("diverged", "backend_touches", "model_calls")]
    faults += [changed[n] for n in ("missed", "named_wrongly", "records_changed", "model_calls")]
    return not any(faults)


def _progress(what: str, number: int, runs: list[Run]) -> None:
    if number % 25 == 0:
        print(f"{what} {number} of {len(runs)}", file=sys.stderr)


def main() -> None:
    args, data, runs = parse_and_load(parser_for(__doc__, store=True))
    figures = asyncio.run(measure(args.store, runs, data))
    print(json.dumps(figures, indent=None if args.json else 2))
    sys.exit(0 if holds(figures) else 1)


if __name__ == "__main__":
    main()
