"""For your own tests of an agent."""

from surefoot.testing.scripted import ScriptedModel, call

__all__ = ["ScriptedModel", "call"]
