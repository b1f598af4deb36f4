"""For your own tests of an agent."""

from surefoot.evaluation.files.examples import load_examples
from surefoot.testing.scenarios import check_scenario, each_scenario
from surefoot.testing.scripted import ScriptedModel, call

__all__ = ["ScriptedModel", "call", "check_scenario", "each_scenario", "load_examples"]
