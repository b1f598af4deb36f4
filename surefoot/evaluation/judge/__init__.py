"""Scoring finished sessions against a rubric, offline."""

from surefoot.evaluation.judge.dossier import Dossier
from surefoot.evaluation.judge.judgement import judge
from surefoot.evaluation.judge.rubric import load_rubric
from surefoot.evaluation.judge.verdicts import Locator, Verdict

__all__ = ["Dossier", "Locator", "Verdict", "judge", "load_rubric"]
