import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.retail.runs import Data, gold_runs
from tests.conftest import SHARED_DATA
from tests.evaluation.endpoint import endpoint

DATA = SHARED_DATA / "tau2-retail"
pytestmark = pytest.mark.skipif(not DATA.exists(), reason="the tau2-retail data is absent")


def run(module, *args):
    command = [sys.executable, "-m", f"benchmarks.live.{module}", *args]
    ran = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout or "null")


def test_both_agents_meet_one_customer_and_are_judged_by_the_records_and_blind(tmp_path):
    tasks = gold_runs(DATA, Data.load(DATA))
    gold = next(r for r, _ in tasks if [w.name for w in r.good_writes] == ["cancel_pending_order"])
    args = gold.good_writes[0].args
    lines = [f"Cancel {args['order_id']}, {args['reason']}", "Yes, my sister got me one", "[leave]"]

    def answer(request):
        messages = request["messages"]
        if request["model"] == "customer":
            return lines[len(messages) // 2 - 1]
        if request["model"] == "reviewer":
            form = request["tools"][0]["function"]
            passes = form["parameters"]["properties"]["decision"]["enum"][0]
            return form["name"], {"decision": passes, "reason": "Fine.", "confidence": 1}
        assert "you have to authenticate" not in messages[0]["content"]
        is_stock = "customer's user_id is" in messages[0]["content"]
        if is_stock and len(messages) == 2:
            return "Shall I?"
        is_done = "cancel_reason" in json.dumps(messages[1:])
        return "It is cancelled." if is_done else ("cancel_pending_order", args)

    out, pairs, key = tmp_path / "run.json", tmp_path / "pairs", tmp_path / "key.json"
    with endpoint(answer, pause=0.3) as url:
        figures = run("run", "--data", DATA, "--url", url, "--out", out, "--tasks", gold.task)
    ours, stock = figures["plain"], figures["stock"]
    assert [(one["right_records"]) for one in conversations(out)] == [True, True]
    assert (stock["customer_messages"], stock["model_calls"], stock["model_rounds"]) == (2, 3, 3)
    # The reviewer reads the wordy yes while the planner does.
    assert (ours["customer_messages"], ours["model_calls"] - ours["model_rounds"]) == (2, 1)
    assert 0 < ours["estimated_cost_with_cache"] < ours["estimated_cost"]

    run("pairs", "write", out, pairs, key)
    shown = (pairs / "01.md").read_text()
    assert "Shall I?" in shown
    assert "plain" not in shown
    stock_is = "A" if shown.index("Shall I?") < shown.index("# Chat B") else "B"
    (verdicts := tmp_path / "verdicts.json").write_text(json.dumps({"01": stock_is}))
    assert run("pairs", "score", key, verdicts) == {"stock": 1}


def conversations(out):
    played = json.loads(out.read_text())["conversations"]
    return [one for some in played.values() for one in some.values()]
