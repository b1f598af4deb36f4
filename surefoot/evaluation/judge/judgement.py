"""Judging one session: each criterion's verdict, checked against the session, and the score."""

import inspect
from collections.abc import Callable
from typing import Any

from langchain_core.language_models import BaseChatModel

from surefoot.agent import Agent
from surefoot.evaluation.judge.dossier import Dossier
from surefoot.evaluation.judge.formula import FORMULA, Finding, Result, score
from surefoot.evaluation.judge.questions import Examiner
from surefoot.evaluation.judge.rubric import Criterion, Rubric
from surefoot.evaluation.judge.verdicts import Verdict
from surefoot.jsonable import clean
from surefoot.runtime.arguments import Count, checked
from surefoot.state import Frozen


class Judgement(Frozen):
    session: str
    result: Result
    score: float | None
    findings: list[Finding]
    rubric: str
    formula: int = FORMULA
    calls: int = 0
    """The batches put to the model. Neither a retry nor the explanation counts."""
    tokens: int = 0
    explanation: str | None = None


@checked
async def judge(
    agent: Agent,
    session: str,
    rubric: Rubric,
    *,
    model: BaseChatModel | None = None,
    batch: Count = 10,
    context: Count | None = None,
    timeout: float = 120,
    explain: bool = False,
) -> Judgement:
    """Score a stored session. It is only read, and the agent's tools and models are not called.

    `context` is the model's window in tokens, where its profile does not give one.
    """
    instructions = agent._worker.services.instructions
    examiner = None if model is None else Examiner(model, context, timeout, instructions)
    dossier = await Dossier.load(agent, session)
    verdicts = {c.id: await _run(c.function, dossier) for c in rubric.criteria if c.function}
    if examiner:
        questions = [(c.id, c.question) for c in rubric.criteria if c.question]
        for start in range(0, len(questions), batch):
            verdicts |= await examiner.verdicts(dossier, dict(questions[start : start + batch]))
    unasked = Verdict(passed=None, reason="no model was given")
    findings = [_finding(c, verdicts.get(c.id, unasked), dossier) for c in rubric.criteria]
    result, value = score(findings, rubric.pass_mark)
    found = Judgement(
        session=session, result=result, score=value, findings=findings, rubric=rubric.label
    )
    if examiner is None:
        return found
    found = found.but(calls=examiner.calls, tokens=examiner.tokens)
    if explain:
        outcome = f"Result: {result}. Score: {value}. Pass mark: {rubric.pass_mark}."
        return found.but(explanation=await examiner.explanation(outcome, findings))
    return found


async def _run(function: Callable[..., Any], dossier: Dossier) -> Verdict:
    try:
        verdict = function(dossier)
        verdict = await verdict if inspect.isawaitable(verdict) else verdict
    except Exception as error:
        return Verdict(passed=None, reason=clean(f"it raised {type(error).__name__}: {error}"))
    if isinstance(verdict, Verdict):
        return verdict
    return Verdict(passed=None, reason=f"it returned {type(verdict).__name__}, not a Verdict")


def _finding(criterion: Criterion, verdict: Verdict, dossier: Dossier) -> Finding:
    resolved = [locator for locator in verdict.locators if dossier.resolves(locator)]
    unresolved = [locator for locator in verdict.locators if locator not in resolved]
    found = Finding(
        id=criterion.id,
        result="unscored",
        weight=criterion.weight,
        gate=criterion.gate,
        reason=verdict.reason,
        resolved=resolved,
        unresolved=unresolved,
    )
    if verdict.passed is None:
        return found
    # One invented locator discredits the verdict, however many real ones stand beside it.
    if unresolved or not resolved:
        fault = "cites what is not in the session" if unresolved else "cites nothing"
        return found.but(reason=f"the verdict {fault}: {verdict.reason}".removesuffix(": "))
    return found.but(result="pass" if verdict.passed else "fail")
