from pathlib import Path

import pytest

from surefoot.demo.desk import build_agent
from surefoot.testing import check_scenario, each_scenario

SCENARIOS = Path(__file__).parents[2] / "examples" / "scenarios"


@each_scenario(SCENARIOS / "risky_writes.yaml", SCENARIOS / "failing_tools.yaml")
def test_the_demo_passes(scenario):
    check_scenario(build_agent, scenario)


async def test_a_failure_shows_the_line_and_the_trace_even_in_an_async_test(tmp_path):
    file = tmp_path / "late.yaml"
    file.write_text("user: alice\nsteps:\n  - customer: cancel order PO1003\n    pause: confirm")
    with pytest.raises(AssertionError, match=r"late\.yaml, line 4: wrong pause") as raised:
        check_scenario(build_agent, file)
    assert "safety_check -> route: already_shipped" in str(raised.value)
