from tests.runtime.desk import desk
from tests.runtime.processes import spawn

__all__ = ["desk", "spawn"]
