"""How often the help centre quotes the right article, and how often it says that nothing fits.

python -m benchmarks.articles.run [--tuning] [--explain]
"""

import argparse
import asyncio
import json
from collections import Counter
from pathlib import Path, PurePosixPath

from surefoot import Agent, articles

HELP = Path(__file__).parents[2] / "examples" / "broadband" / "help"


async def measure(questions: Path, *, explain: bool = False) -> Counter:
    """Send each question to an agent with no model, and see which article's link comes back."""
    seen = Counter()
    async with Agent([articles(HELP, link="/help/{slug}")], db=":memory:") as agent:
        for number, line in enumerate(questions.read_text("utf-8").splitlines()):
            row = json.loads(line)
            turn = await agent.send(f"s{number}", row["text"], user_id=f"u{number}")
            links = [line for line in turn.text.splitlines() if line.startswith("/help/")]
            quoted = PurePosixPath(links[0]).name if links else None
            kind = "right article first" if row["article"] else "told that nothing fits"
            language = "en" if row["text"].isascii() else "zh"
            for key in (kind, f"{kind}, {language}"):
                seen[key, quoted == row["article"]] += 1
            if explain and quoted != row["article"]:
                print(f"{row['text']!r} wants {row['article']}, and got {quoted or turn.text!r}")
    return seen


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tuning", action="store_true", help="ask the questions that were tuned on"
    )
    parser.add_argument("--explain", action="store_true", help="list each mistake")
    options = parser.parse_args()
    path = Path(__file__).with_name("tune.jsonl" if options.tuning else "report.jsonl")
    seen = asyncio.run(measure(path, explain=options.explain))
    for key in sorted({key for key, _ in seen}):
        print(f"{key:<30}{seen[key, True]:>3} of {seen[key, True] + seen[key, False]}")
