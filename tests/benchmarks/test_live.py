import json
import subprocess
import sys
from pathlib import Path

import pytest
from langchain_core.messages import AIMessage, message_to_dict

from benchmarks.retail.runs import Data, gold_runs
from tests.conftest import SHARED_DATA

DATA = SHARED_DATA / "tau2-retail"


@pytest.mark.skipif(not DATA.exists(), reason="the tau2-retail data is absent")
def test_a_recording_replays_for_both_agents_and_is_judged_by_the_records(tmp_path):
    tasks = gold_runs(DATA, Data.load(DATA))
    gold = next(r for r, _ in tasks if [w.name for w in r.good_writes] == ["cancel_pending_order"])
    args = gold.good_writes[0].args
    write = AIMessage("", tool_calls=[{"name": "cancel_pending_order", "args": args, "id": "1"}])

    def tape(*agent):
        customer = [AIMessage(text) for text in (f"Cancel {args['order_id']}", "yes", "[leaves]")]
        sides = {"agent": agent, "customer": customer}
        return {"answers": {side: list(map(message_to_dict, said)) for side, said in sides.items()}}

    recording = {
        f"surefoot/{gold.task}/0": tape(write, AIMessage("Bye.")),
        f"stock/{gold.task}/0": tape(AIMessage("Sure?"), write, AIMessage("Bye.")),
        f"stock/{gold.task}/1": tape(AIMessage("Sure?"), AIMessage("Bye.")),
    }
    (file := tmp_path / "run.json").write_text(json.dumps(recording))
    command = [sys.executable, "-m", "benchmarks.live.run", "--data", DATA, "--replay", file]
    ran = subprocess.run(command, capture_output=True, cwd=Path(__file__).parents[2], check=True)
    ours, stock = json.loads(ran.stdout).values()
    # The planner is called twice, and the reviewer reads the write and the last reply.
    assert (ours["right_records"], ours["confirmations"], ours["model_calls"]) == (1, 1, 4)
    assert (stock["right_records"], stock["writes"], stock["pass^2"]) == (1, 1, 0)
