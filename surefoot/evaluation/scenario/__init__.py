"""Scenario files: what they may say, and loading them."""

from surefoot.evaluation.scenario.keys import Line, Scenario
from surefoot.evaluation.scenario.loading import load_scenarios

__all__ = ["Line", "Scenario", "load_scenarios"]
