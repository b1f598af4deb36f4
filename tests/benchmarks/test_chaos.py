import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.chaos.customers import Customer
from benchmarks.chaos.fleet import Question, Transcript

ROOT = Path(__file__).parents[2]
CHAOS = [sys.executable, "-m", "benchmarks.chaos.run"]


def test_kills_do_surefoot_no_harm_and_a_missing_ledger_is_noticed():
    # Four random kills bring one aimed kill: just after a plain tool has paid.
    small = ["--sessions", "30", "--workers", "2", "--kills", "4", "--json"]
    small += ["--hangs", "1", "--freezes", "1", "--lease", "2"]
    ran = subprocess.run(
        [*CHAOS, *small, "--contenders", "surefoot", "channel", "no-ledger"],
        capture_output=True,
        cwd=ROOT,
        text=True,
        timeout=300,
    )
    assert ran.returncode == 0, ran.stderr
    proper, channel, without_ledger = json.loads(ran.stdout)
    assert channel["deliveries"] > 60
    assert (proper["random_kills"], proper["aimed_kills"]) == (4, 1)
    assert proper["freezes"] == 1
    assert proper["met_the_switch"] >= 1
    assert not any(proper["faults"].values())
    assert proper["unknown_outcomes"] >= 1
    assert without_ledger["faults"]["double_writes"] >= 1


@pytest.mark.parametrize(
    ("paid", "changes", "expected"),
    [
        ([40], {}, set()),
        ([40, 40], {}, {"double_writes"}),
        ([41], {}, {"unconfirmed_writes", "wrong_receipts"}),
        ([40], {"agreed": {Question("q", 40, version=1)}}, {"unconfirmed_writes"}),
        ([40], {"agreed": set()}, {"unconfirmed_writes"}),
        ([40], {"answered": {"1": "refund", "2": "hello"}}, {"lost_messages"}),
        ([40], {"transcript": None}, {"stuck_sessions"}),
        ([], {}, {"stuck_sessions", "wrong_receipts"}),
    ],
)
def test_each_kind_of_fault_is_counted(paid, changes, expected):
    sound = {
        "answered": {"1": "refund"},
        "agreed": {Question("q", 40)},
        "transcript": Transcript(said=["refund"], refunded=[40]),
    }
    customer = Customer(1, "confirms", "plain", 40, chance=None, **sound | changes)
    assert {fault for fault, found in customer.faults(paid).items() if found} == expected


@pytest.mark.parametrize(
    ("said", "delivered", "expected"),
    [
        (["hello", "are you there"], [2, 2, 4], set()),
        (["hello", "are you there"], [2], {"lost_deliveries"}),
        (["hello", "are you there"], [4, 2], {"out_of_order"}),
        (["are you there", "hello"], [2, 4], {"out_of_order"}),
    ],
)
def test_each_fault_of_a_channel_is_counted(said, delivered, expected):
    customer = Customer(1, "declines", "plain", 40, None, wants_refund=False)
    customer.answered, customer.transcript = dict(enumerate(said)), Transcript(said, [], (2, 4))
    faults = customer.faults([], delivered=delivered)
    assert {fault for fault, found in faults.items() if found} == expected
