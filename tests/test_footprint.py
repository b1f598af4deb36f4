"""A refund with a model loads the core, and none of the parts that it has no use for."""

import json
import subprocess
import sys

REFUND = '''
import json, sys
from decimal import Decimal
from surefoot import Agent, tool
from surefoot.testing import ScriptedModel, call

@tool(confirm="Refund {amount} on {order_id}?", reply="Refunded {amount}.")
def refund(order_id: str, amount: Decimal) -> None:
    """Use to refund."""

model = ScriptedModel([call("refund", order_id="PO1001", amount=40), "Anything else?"])
agent = Agent([refund], db=":memory:", model=model)
agent.sync.send("s", "refund 40 on PO1001", user_id="u")
assert agent.sync.send("s", "yes", user_id="u").receipts
print(json.dumps(list(sys.modules)))
'''
ON_DEMAND = (
    "evaluation",
    "help_centre",
    "local",
    "replay",
    "server",
    "staff",
    "translation",
    "llm.photos",
    "dialogue.procedures.rerun",
    "policies.secrets.tokens",
)


def test_a_refund_with_a_model_loads_no_numpy_and_no_optional_part():
    done = subprocess.run([sys.executable, "-c", REFUND], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    loaded = set(json.loads(done.stdout))
    assert "surefoot.agent" in loaded
    assert not loaded & {"numpy", *(f"surefoot.{part}" for part in ON_DEMAND)}
