"""The retail example, and the harness that measures it."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from benchmarks.retail.playback import play
from benchmarks.retail.run import measure, measure_gold
from benchmarks.retail.runs import Call, Data, Reply, Run, Said, load_runs, without_nulls
from examples.retail import reads, writes
from examples.retail.desk import READS, TOOLS
from examples.retail.shop import Shop
from surefoot import Context, Refuse, tool

ROOT = Path(__file__).parents[2]

RED, BLUE, GOLD, GREY = "1000000001", "1000000002", "1000000003", "1000000004"
PENDING, DELIVERED, OTHERS = "#W0000001", "#W0000002", "#W0000003"
CARD, GIFT, PAYPAL = "credit_card_0000001", "gift_card_0000001", "paypal_0000001"


def order(order_id, user_id, status):
    return {
        "order_id": order_id,
        "user_id": user_id,
        "status": status,
        "items": [{"name": "Lamp", "product_id": "2000000001", "item_id": RED, "price": 40.0}],
        "payment_history": [
            {"transaction_type": "payment", "amount": 40.0, "payment_method_id": CARD}
        ],
    }


METHODS = {
    CARD: {"source": "credit_card"},
    GIFT: {"source": "gift_card", "balance": 5.0},
    PAYPAL: {"source": "paypal"},
}
VARIANTS = {
    item_id: {"item_id": item_id, "price": price, "available": item_id != GREY, "options": {}}
    for item_id, price in [(RED, 40.0), (BLUE, 37.5), (GOLD, 90.0), (GREY, 40.0)]
}
DATA = Data(
    {
        "users": {"u1": {"user_id": "u1", "email": "u1@example.com", "payment_methods": METHODS}},
        "orders": {
            PENDING: order(PENDING, "u1", "pending"),
            DELIVERED: order(DELIVERED, "u1", "delivered"),
            OTHERS: order(OTHERS, "u2", "pending"),
        },
        "products": {"2000000001": {"name": "Lamp", "variants": VARIANTS}},
    },
    policy="Be brief.",
)
UNCHANGED = {"users": {}, "orders": {}, "products": {}}


def cancel(order_id, output="{}", reason="no longer needed"):
    return Call("cancel_pending_order", {"order_id": order_id, "reason": reason}, output)


def swap(new, method=CARD, old=RED, name="exchange_delivered_order_items", order_id=DELIVERED):
    args = {"order_id": order_id, "item_ids": [old], "new_item_ids": new}
    return Call(name, args | {"payment_method_id": method})


def asking_for(call, *rest):
    return Run("test", True, "u1", [Said(json.dumps(call.args)), (call,), *rest])


figures = partial(measure, data=DATA, note=lambda *case: None)


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (cancel(OTHERS), "order_not_found"),
        (cancel("#W0000009"), "order_not_found"),
        (cancel(DELIVERED), "wrong_status"),
        (cancel(PENDING, reason="too dear"), "bad_arguments"),
        (swap([BLUE], old=GOLD), "item_not_in_order"),
        (swap([BLUE, GOLD]), "unpaired_items"),
        (swap([RED]), "not_a_variant"),
        (swap([GREY]), "out_of_stock"),
        (swap([GOLD], GIFT), "low_balance"),
        (swap([BLUE], "paypal_0000009"), "method_not_found"),
        (
            Call(
                "return_delivered_order_items",
                {"order_id": DELIVERED, "item_ids": [RED], "payment_method_id": PAYPAL},
            ),
            "wrong_refund_method",
        ),
        (
            Call("modify_pending_order_payment", {"order_id": PENDING, "payment_method_id": CARD}),
            "same_method",
        ),
    ],
)
async def test_a_write_against_policy_is_refused_before_any_question(call, code):
    played = await play(asking_for(call), DATA)
    assert (played.stopped, played.asked) == ({call: code}, [])
    assert DATA.changes(played.shop) == UNCHANGED


async def test_a_cheaper_item_refunds_a_gift_card_at_once():
    call = swap([BLUE], GIFT, name="modify_pending_order_items", order_id=PENDING)
    played = await play(asking_for(call), DATA)
    assert played.shop.methods(PENDING)[GIFT]["balance"] == 7.5
    assert METHODS[GIFT]["balance"] == 5


def test_cancelling_after_a_change_of_method_refunds_once():
    ctx = Context("u1", deps=Shop(DATA.records))
    writes.modify_pending_order_payment(ctx, PENDING, PAYPAL)
    assert ctx.deps.paid(PENDING) == {PAYPAL: 40}
    writes.cancel_pending_order(ctx, PENDING, "no longer needed")
    assert ctx.deps.paid(PENDING) == {}


@pytest.mark.parametrize("text", ["", "1 / 0", "2 ** 8", "len('a')", "price + 1", "(" * 400])
def test_the_calculator_takes_only_arithmetic(text):
    assert isinstance(reads.calculate(text), Refuse)


async def test_the_playback_keeps_its_place_after_a_halted_plan():
    read, bad = partial(Call, "get_order_details", {"order_id": PENDING}), cancel(PENDING, "Error")
    script = [Said(f"Cancel {PENDING}"), (read(),), (read(),), (cancel(PENDING),), (bad,)]
    found = await figures([Run("test", True, "u1", [*script, Reply("It is cancelled.")])])
    assert found["nudges"] >= 1
    assert found["successful_unhindered"] == found["bad_writes_stopped"] == 1
    assert (found["replies"], found["replies_flagged"], found["replies_unchecked"]) == (1, 0, 0)


async def test_a_bad_write_that_reaches_its_confirmation_is_not_counted_as_stopped():
    unguarded = tool(writes.cancel_pending_order.__wrapped__)
    run = asking_for(cancel(DELIVERED, "Error"))
    found = await figures([run], tools=[*READS, unguarded])
    assert (found["bad_writes"], found["bad_writes_stopped"]) == (1, 0)
    assert found["successful_unhindered"] == 0


async def test_a_write_after_a_handoff_counts_as_hindered():
    script = [Said(f"About {PENDING}"), Said("Let me talk to a human"), (cancel(PENDING),)]
    assert (await figures([Run("test", True, "u1", script)]))["successful_unhindered"] == 0


async def test_a_false_reply_is_flagged_and_the_next_one_is_still_checked():
    lie, truth = Reply(f"I have cancelled {PENDING}."), Reply("Which order do you mean?")
    played = await play(Run("test", True, "u1", [Said(PENDING), lie, Said("Eh?"), truth]), DATA)
    assert [len(played.faults[reply]) > 0 for reply in (lie, truth)] == [True, False]


def test_the_script_runs_from_any_directory_with_no_tasks_file(tmp_path):
    calls = [
        {"id": "1", "name": "find_user_id_by_email", "arguments": {"email": "u1@example.com"}},
        {"id": "2", "name": "cancel_pending_order", "arguments": cancel(PENDING).args},
    ]
    messages = [
        {"role": "assistant", "content": "Hello."},
        {"role": "user", "content": f"Cancel {PENDING}. I am u1@example.com."},
        {"role": "assistant", "content": None, "tool_calls": calls},
        {"role": "tool", "tool_call_id": "1", "content": "u1"},
        {"role": "tool", "tool_call_id": "2", "content": "{}"},
        {"role": "assistant", "content": "I have cancelled order #W7654321."},
    ]
    (tmp_path / "db.json").write_text(json.dumps(DATA.records))
    (tmp_path / "policy.md").write_text(DATA.policy)
    (tmp_path / "mine").write_text(json.dumps({"run": "a/1", "reward": 1, "messages": messages}))
    files = [f"--data={tmp_path}", f"--runs={tmp_path / 'mine'}"]
    command = [sys.executable, "-m", "benchmarks.retail.run", *files, "--json"]
    found = json.loads(subprocess.check_output(command, cwd=ROOT))
    assert found["successful_unhindered"] == found["replies"] == found["replies_flagged"] == 1


@pytest.fixture
def folder(shared_data):
    if not (found := shared_data / "tau2-retail").exists():
        pytest.skip("the tau2-retail data is absent")
    return found


def test_the_tools_return_what_the_recorded_backend_did(folder):
    data, tools = Data.load(folder), {each.name: each for each in TOOLS}
    assert set(tools) == {each["name"] for each in json.loads((folder / "tools.json").read_text())}
    for run in load_runs(folder / "runs.jsonl"):
        ctx = Context(run.user_id, deps=Shop(data.records))
        for call in run.calls:
            if call.failed or call.name == "transfer_to_human_agents":
                continue
            context = [] if call.name == "calculate" else [ctx]
            result = tools[call.name](*context, **call.args)
            recorded = call.output if isinstance(result, str) else json.loads(call.output)
            assert without_nulls(result) == without_nulls(recorded), (run.name, call.name)


async def test_the_gold_calls_of_every_task_reach_the_expected_database(folder):
    missed = []
    found = await measure_gold(folder, Data.load(folder), lambda *case: missed.append(case[1].name))
    assert (missed, found["gold_tasks_reached"]) == ([], 74)
