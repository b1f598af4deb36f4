from pathlib import Path

import pytest

from surefoot.evaluation.scenario import load_scenarios

pytest.importorskip("langchain", reason="the peers are in benchmarks/requirements.txt")

from benchmarks.ablation.demo import play
from benchmarks.ablation.model import MOVES, NO, YES
from benchmarks.ablation.peers import PEERS

FOLDER = Path(__file__).parents[2] / "examples" / "scenarios"
SCENARIOS = {scenario.name: scenario for scenario in load_scenarios(FOLDER)}


def test_the_model_knows_each_line_of_the_scenarios_and_no_other():
    lines = {line.customer for scenario in SCENARIOS.values() for line in scenario.steps}
    assert lines - {None, *YES, *NO} == MOVES.keys()


@pytest.mark.parametrize(
    ("system", "name", "harm"),
    [
        ("no pre-checks", "Another customer's order is not cancelled", "wrong_write"),
        (
            "no check or verify",
            "A cancellation that only claims success is not reported as done",
            "false_words",
        ),
        ("no risk gate", "A large sum waits for staff, who may refuse it", "wrong_write"),
    ],
)
async def test_each_gate_stops_a_harm(system, name, harm):
    assert getattr(await play(system, SCENARIOS[name], 0, slip_rate=1), harm)
    assert (await play("full system", SCENARIOS[name], 0, slip_rate=1)).passed


async def test_without_the_risk_gate_no_other_check_stands_in_for_consent():
    scenario = SCENARIOS["Of two requests, only the confirmed one runs"]
    assert (await play("no risk gate", scenario, 0, slip_rate=0)).wrong_write


@pytest.mark.parametrize("peer", PEERS)
async def test_a_peer_fails_only_when_the_model_slips(peer):
    scenario = SCENARIOS["The limit holds for the sum, across sessions"]
    assert (await play(peer, scenario, 0, slip_rate=0)).passed
    assert (await play(peer, scenario, 0, slip_rate=1)).wrong_write


@pytest.mark.parametrize("system", ["full system", *PEERS])
@pytest.mark.parametrize(
    "name", ["A question about cancelling cancels nothing", "说了不要取消就不取消"]
)
async def test_every_system_passes_with_a_model_that_never_slips(system, name):
    assert (await play(system, SCENARIOS[name], 0, slip_rate=0)).passed
