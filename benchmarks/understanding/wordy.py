"""Code's share of a wordy yes: which replies it would let a model's repeated write settle.

python -m benchmarks.understanding.wordy --data ../shared/data
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from benchmarks.retail.runs import Reply, Run, Said, load_runs
from surefoot.text.language import load_language
from surefoot.understanding.consent import Consent, read_consent

LANGUAGES = [load_language("en"), load_language("zh")]
WRITE = re.compile("book_|cancel_|update_|send_|exchange_|modify_|return_")
YES = re.compile(r"\W*yes\b", re.IGNORECASE)


def outcome(consent: Consent) -> str:
    if consent.verdict == "yes":
        return "plain"
    return "unopposed" if consent.unopposed else "asked_again"


def yeses(run: Run) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each "yes…" that a good write follows, with what the reader is told of that write."""
    question, answer, results = "", "", []
    for line in run.script:
        if isinstance(line, Reply):
            question, answer = line.text, ""
        elif isinstance(line, Said):
            answer = line.text
        else:
            for call in line:
                if WRITE.match(call.name) and not call.failed and YES.match(answer):
                    write = {"question": question, "args": call.args, "tool": call.name}
                    yield answer, write | {"results": list(results)}
                    answer = ""
                with suppress(ValueError):
                    results.append(json.loads(call.output))


def is_held_out(run: Run) -> bool:
    """The tasks whose replies were never looked at. The airline's tasks are all even."""
    return int(run.task) % 4 == (2 if run.name.startswith("gpt-4o") else 3)


def measure_yeses(path: Path) -> dict:
    halves: dict[str, Counter] = {"tuned": Counter(), "held_out": Counter()}
    for run in filter(lambda run: run.successful, load_runs(path)):
        for answer, write in yeses(run):
            consent = read_consent(answer, LANGUAGES, **write)
            halves["held_out" if is_held_out(run) else "tuned"][outcome(consent)] += 1
    return {
        half: {**seen, "taken": round(1 - seen["asked_again"] / seen.total(), 3)}
        for half, seen in halves.items()
    }


def measure_refusals(path: Path) -> dict:
    """Replies that change or decline, which a model that always repeats the write would run."""
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    seen = Counter(
        outcome(read_consent(r["reply"], LANGUAGES, question=r["question"], args=r["proposed"]))
        for r in rows
        if r["label"] in ("change", "no")
    )
    return {"replies": seen.total(), "yes_or_unopposed": seen["plain"] + seen["unopposed"]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of the data sets")
    data = parser.parse_args().data
    figures = {n: measure_yeses(data / n / "runs.jsonl") for n in ("tau2-retail", "tau-airline")}
    figures["change_or_no"] = measure_refusals(data / "consent" / "dev.jsonl")
    print(json.dumps(figures, indent=2))
