"""The formula and the judge's own metrics, on cases small enough to work out here."""

from decimal import Decimal
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot.evaluation.judge import Locator
from surefoot.evaluation.judge.agreement import Agreement, Grounding, Pairing
from surefoot.evaluation.judge.formula import FORMULA, Finding, score
from surefoot.evaluation.judge.golden import Golden
from surefoot.evaluation.judge.judgement import Judgement

RESULTS = {"+": "pass", "-": "fail", "?": "unscored"}


def findings(text):
    """`+3` passed with weight 3, `-1` failed, `?2` is unscored, and `+0!` is a gate."""
    return [
        Finding(id=f"c{n}", result=RESULTS[w[0]], weight=w[1:].rstrip("!"), gate="!" in w)
        for n, w in enumerate(text.split())
    ]


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ("+3 -1", ("pass", 3 / 4)),  # on the mark
        ("+0.1 +0.2 -0.1", ("pass", 3 / 4)),
        ("+2 -1", ("fail", 2 / 3)),
        ("+9 -0!", ("fail", 0)),
        ("+9 ?0!", ("unscored", None)),
        ("+9 ?1! -1!", ("fail", 0)),
        ("+6 -1 ?1", ("pass", 6 / 7)),  # 6 of 8 even if the last fails
        ("+5 -1 ?2", ("unscored", None)),  # anywhere from 5 to 7 of 8
        ("+1 -2 ?1", ("fail", 1 / 3)),  # 2 of 4 at best
        ("+0! ?1", ("unscored", None)),
    ],
)
def test_formula_one_with_a_pass_mark_of_three_quarters(verdicts, expected):
    assert (FORMULA, score(findings(verdicts), Decimal("0.75"))) == (1, expected)


WORDS = st.tuples(st.sampled_from("+-?"), st.sampled_from("1259"), st.sampled_from(["", "", "!"]))


@settings(derandomize=True, deadline=None)
@given(st.lists(WORDS.map("".join), min_size=1, max_size=5), st.decimals(0, 1, places=2))
def test_a_result_stands_however_the_unscored_verdicts_would_have_gone(words, mark):
    result, _ = score(findings(" ".join(words)), mark)
    ways = product(*({w.replace("?", "+"), w.replace("?", "-")} for w in words))
    assert result == "unscored" or {score(findings(" ".join(w)), mark)[0] for w in ways} == {result}


def judged(session, verdicts, calls=0):
    result, value = score(found := findings(verdicts), Decimal("0.5"))
    return Judgement(
        session=session, result=result, score=value, findings=found, rubric="t", calls=calls
    )


GOLDEN = {
    gold.session: gold
    for gold in (
        Golden(session="a", result="pass", score="0.5"),
        Golden(session="b", result="fail", failed_gates=["c0"]),
        Golden(session="c", result="pass"),
        Golden(session="d", result="fail"),
        Golden(session="e", result="pass"),
    )
}
FIRST = [
    judged("a", "+0! +3 -1", 1),  # 0.75 for 0.5: +0.25
    judged("b", "+0! +2 -2", 1),  # 0.5 for 0: +0.5, past a gate that it should fail
    judged("c", "-0! +3 +1", 1),  # 0 for 1: -1, at a gate that it should pass
    judged("d", "-0! +3 +1", 1),  # 0 for 0, and nobody labelled its gate
    judged("e", "?0! +3 +1", 1),
]


def test_agreement_with_a_golden_set():
    found = Agreement.of([*FIRST, judged("not golden", "+1")], GOLDEN)
    assert found.mean_absolute_error.value == (0.25 + 0.5 + 1 + 0) / 4
    assert found.bias.value == (0.25 + 0.5 - 1 + 0) / 4
    # The errors' standard deviation is 0.6575, and 1.96 * 0.6575 / 2 is 0.644.
    assert (found.bias.low, found.bias.high) == pytest.approx((-0.707, 0.582), abs=0.001)
    assert (found.agreed.value, found.always_pass.value) == (2 / 4, 2 / 4)
    assert (found.passed_wrongly, found.failed_wrongly, found.unscored) == (["b"], ["c"], ["e"])
    assert (found.gates_missed, found.gates_failed_wrongly) == ([("b", "c0")], [("c", "c0")])
    assert (found.gates_unscored, found.gates_labelled) == ([("e", "c0")], 4)


def test_nothing_scored_gives_no_figure():
    found = Agreement.of(FIRST[4:], GOLDEN)
    assert (found.agreed.value, found.mean_absolute_error.value, found.bias.value) == (None,) * 3


def test_coverage_counts_verdicts_and_resolution_counts_locators():
    one, (good, partly, bare, wrong) = [Locator(at="step 1")], findings("+1 ?1 ?1 ?1")
    cited = [
        good.but(resolved=one * 2),
        partly.but(resolved=one, unresolved=one),
        bare,
        wrong.but(unresolved=one),
    ]
    found = Grounding.of([judged("a", "+1").but(findings=cited)])
    assert (found.scored.value, found.coverage.value, found.resolved.value) == (1 / 4, 2 / 4, 3 / 5)


def test_two_settings_are_compared_session_by_session():
    second = [
        judged("c", "+0! +3 +1", 3),  # 1 where the first gave 0: the error falls by 1
        judged("b", "+0! ?2 -2", 3),
        judged("a", "+0! +3 +1", 3),  # 1 where the first gave 0.75: the error grows by 0.25
    ]
    found = Pairing.of(FIRST[:3], second, GOLDEN)
    assert (found.calls, found.changed) == ((3, 9), ["b", "c"])
    assert found.same_verdicts.value == (2 + 2 + 2) / (3 + 2 + 3)
    assert found.score_difference.value == (0.25 + 1) / 2
    assert found.error_difference.value == (0.25 - 1) / 2
