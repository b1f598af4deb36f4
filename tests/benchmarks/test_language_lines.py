"""The benchmark of languages counts what the reviewer lets through, and nothing else."""

from collections import Counter

import pytest

from benchmarks.languages.run import FIGURES, cases, measure
from tests.dialogue.polyglot import Polyglot


def test_each_figure_has_sixty_lines():
    assert Counter(case.kind for case in cases()) == dict.fromkeys(FIGURES, 60)


@pytest.mark.parametrize("objection", [None, "No."])
async def test_the_figures_follow_the_reviewer(objection):
    reviewer = Polyglot({}, lambda kind, subject: objection)
    assert set(await measure(reviewer, cases()[2::25])) == {objection is None}
