"""The transitions: one table for the graph's edges, the diagram in the docs, and a test."""

from surefoot.checkpoints.journal import NodeName, Verdict

ENTRY: NodeName = "perceive"

TRANSITIONS: dict[NodeName, tuple[Verdict, ...]] = {
    "perceive": ("route",),
    "route": ("ask_user", "plan", "safety_check", "answer", "escalate"),
    "ask_user": ("perceive",),
    "plan": ("safety_check", "route"),
    "safety_check": ("execute", "ask_user", "escalate", "route"),
    "execute": ("validate",),
    "validate": ("route",),
    "answer": ("end", "ask_user", "escalate", "route"),
    "escalate": ("perceive",),
}


def edges(start: str, end: str) -> list[tuple[str, str]]:
    """The graph's edges, with these names for its start and its end."""
    ways = ((node, end if to == "end" else to) for node, tos in TRANSITIONS.items() for to in tos)
    return [(start, ENTRY), *ways]


def mermaid() -> str:
    """The graph as a Mermaid diagram."""
    return "\n".join(["flowchart TD", *(f"    {a} --> {b}" for a, b in edges("START", "END"))])
