"""The state machine: one table for the graph's edges, the diagram in the docs, and a test."""

ENTRY = "perceive"
END = "end"

TRANSITIONS: dict[str, tuple[str, ...]] = {
    "perceive": ("route",),
    "route": ("ask_user", "plan", "safety_check", "answer", "escalate"),
    "ask_user": ("perceive",),
    "plan": ("safety_check", "route"),
    "safety_check": ("execute", "ask_user", "escalate", "route"),
    "execute": ("validate",),
    "validate": ("route",),
    "answer": (END,),
    "escalate": ("perceive",),
}

BOUNDARIES = ("ask_user", "escalate", END)
"""Where a LangGraph superstep ends: before a pause, and at the end."""


def mermaid() -> str:
    edges = [("START", ENTRY), *((node, to) for node, ways in TRANSITIONS.items() for to in ways)]
    # In lower case, `end` is a keyword of Mermaid's.
    return "\n".join(
        ["flowchart TD", *(f"    {a} --> {'END' if b == END else b}" for a, b in edges)]
    )
