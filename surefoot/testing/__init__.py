"""For your own tests of an agent."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from surefoot.testing.scripted import ScriptedModel, call

if TYPE_CHECKING:
    from surefoot.evaluation.files.examples import load_examples
    from surefoot.testing.scenarios import check_scenario, each_scenario

__all__ = ["ScriptedModel", "call", "check_scenario", "each_scenario", "load_examples"]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """Evaluation loads on first use, since a test with a scripted model needs none of it."""
        if name not in __all__:
            raise AttributeError(f"module 'surefoot.testing' has no attribute {name!r}")
        home = "evaluation.files.examples" if name == "load_examples" else "testing.scenarios"
        return getattr(import_module(f"surefoot.{home}"), name)
