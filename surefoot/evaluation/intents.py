"""Reading labelled phrases, to see which intents an agent confuses."""

import asyncio
from collections.abc import Callable, Mapping, Sequence

from surefoot.agent import Agent
from surefoot.errors import SurefootError
from surefoot.evaluation.trial.results import Guess
from surefoot.local.intents.model import IntentModel
from surefoot.state import Reading

_FOLDS = 5


async def read_phrases(
    agent: Agent, phrases: Mapping[str, Sequence[str]], tick: Callable[[], object]
) -> list[Guess]:
    """As the agent reads a first message. The intent `none` is for what no tool covers."""
    tools = agent._worker.services.tools
    if unknown := [name for name in phrases if name not in (*tools, "none")]:
        raise SurefootError(f"{unknown[0]!r} is not 'none' or one of the tools: {', '.join(tools)}")
    guesses = []
    for label, texts in phrases.items():
        for text in texts:
            guesses.append(_guess(text, label, await agent.understand(text)))
            tick()
    return guesses


def own_examples(agent: Agent) -> dict[str, Sequence[str]]:
    """The examples of each tool that has some."""
    tools = agent._worker.services.tools
    return {name: tool.examples for name, tool in tools.items() if tool.examples}


async def cross_validate(agent: Agent, tick: Callable[[], object]) -> list[Guess]:
    """Each of the tools' own examples, read by a local model that was trained without it."""
    examples = own_examples(agent)
    if not any(texts[1:] for texts in examples.values()):
        raise SurefootError("no tool has two examples: give a file of phrases to read")
    guesses = []
    for fold in range(_FOLDS):
        rest = {
            name: [text for n, text in enumerate(texts) if n % _FOLDS != fold]
            for name, texts in examples.items()
        }
        model = IntentModel(rest, agent._worker.services.languages, agent._embeddings)
        for label, texts in examples.items():
            for text in texts[fold::_FOLDS]:
                readings = await asyncio.to_thread(model.read, text, agent.limits.min_confidence)
                first_request = next((r for r in readings if r.intent), readings[0])
                guesses.append(_guess(text, label, first_request))
                tick()
    return guesses


def _guess(text: str, label: str, reading: Reading) -> Guess:
    best = (reading.intent, reading.confidence) if reading.intent else None
    guess, confidence = best or next(iter(reading.ranked), ("none", 0.0))
    return Guess(text=text, label=label, guess=guess, confidence=confidence)
