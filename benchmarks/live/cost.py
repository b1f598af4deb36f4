"""An estimate of what some model calls would cost, with and without a provider's prefix cache."""

import json
from collections.abc import Sequence
from os.path import commonprefix

from langchain_core.messages import convert_to_openai_messages

from surefoot.evaluation.trial.meter import ModelCall

# Dollars for a million tokens, the same for the planner and the reviewer.
INPUT, CACHED, OUTPUT = 3, 0.3, 15
SHORTEST_CACHED = 1024


def estimate(calls: Sequence[ModelCall]) -> dict[str, float]:
    """A prompt is cached as far as it begins like an earlier one to that model, tools first."""
    earlier: list[str] = []
    read = cached = written = 0
    for call in calls:
        if call.usage is None:
            continue
        parts = [call.settings.get(key) for key in ("model", "tools")]
        prompt = json.dumps([*parts, convert_to_openai_messages(call.messages)])
        # In sorted order, the longest shared beginning is with a neighbour.
        before = max((one for one in earlier if one <= prompt), default="")
        after = min((one for one in earlier if one > prompt), default="")
        shared = max(len(commonprefix([prompt, one])) for one in (before, after))  # noqa: RUF071
        tokens = call.usage.input * shared // len(prompt)
        read, written = read + call.usage.input, written + call.usage.output
        cached += tokens if tokens >= SHORTEST_CACHED else 0
        earlier.append(prompt)
    cost = read * INPUT + written * OUTPUT
    return {
        "input_tokens": read,
        "cacheable_tokens": cached,
        "output_tokens": written,
        "estimated_cost": round(cost / 1e6, 4),
        "estimated_cost_with_cache": round((cost - cached * (INPUT - CACHED)) / 1e6, 4),
    }
