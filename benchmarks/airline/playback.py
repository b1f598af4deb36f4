"""Play a recorded tau-bench airline run through the real graph, as a retail run is played."""

from typing import Any

from benchmarks.airline.desk import Recording, build_agent
from benchmarks.retail.playback import Played, play_on
from benchmarks.retail.runs import Run


async def play(run: Run, policy: str, **options: Any) -> Played:
    """Play one run, which `load_runs` has read. `options` are `Agent`'s."""
    options = {"instructions": policy, "db": ":memory:"} | options
    return await play_on(Recording(run.calls), run, build_agent, **options)
