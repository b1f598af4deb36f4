from functools import partial
from textwrap import dedent

import pytest

from surefoot.demo.desk import build_agent
from surefoot.evaluation.scenario import load_scenarios
from surefoot.evaluation.trial import run_trial


@pytest.fixture
def write(tmp_path):
    def write(content, name="case.yaml"):
        data = content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode()
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return write


@pytest.fixture
def play(write):
    async def play(text, target=build_agent, **options):
        [scenario] = load_scenarios(write("user: alice\n" + dedent(text).lstrip("\n")))
        return await run_trial(partial(target, **options) if options else target, scenario)

    return play
