"""One scenario, played once on a twin of the agent."""

from surefoot.evaluation.trial.play import run_trial

__all__ = ["run_trial"]
