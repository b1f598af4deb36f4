"""One scenario, run once on a copy of the agent."""

from surefoot.evaluation.trial.play import run_trial

__all__ = ["run_trial"]
