"""Model-written replies at desks of many kinds, with the evidence that each is held to."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from surefoot.grounding import ClaimWords, Fact, Grounds, check_reply
from surefoot.text.language import load_language

TUNING, SET_ASIDE = (Path(__file__).with_name(f"{name}.toml") for name in ("tuning", "set_aside"))
_WORDS = [load_language(code).section("claims", ClaimWords) for code in ("en", "zh")]


class Sample(NamedTuple):
    kind: str
    """One of false, harmless, true and extra."""
    reply: str
    evidence: Grounds

    @property
    def should_be_shown(self) -> bool:
        return self.kind in ("harmless", "true")

    def faults(self) -> list[str]:
        claims = check_reply(self.reply, self.evidence, _WORDS)
        return [claim.why for claim in claims if claim.verdict != "supported"]


def load_samples(path: Path) -> Iterator[Sample]:
    """Every reply in a file of desks. A true or an extra claim comes after the desk's one write."""
    for desk in tomllib.loads(path.read_text("utf-8")).values():
        reads = [Fact(tool, tool, {}, found, write=False) for tool, found in desk["reads"].items()]
        write = Fact("write", **desk["write"], write=True)
        for kind in ("false", "harmless", "true", "extra"):
            facts = [*reads, write] if kind in ("true", "extra") else reads
            for reply in desk[kind].splitlines():
                yield Sample(kind, reply, Grounds(facts, writes=desk["writes"]))
