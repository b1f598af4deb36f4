"""Two contenders' transcripts of each task, unlabelled, for a fresh model to judge.

python -m benchmarks.live.pairs write RUN FOLDER KEY     the pairs, and apart from them the key
python -m benchmarks.live.pairs score KEY VERDICTS       VERDICTS is {"01": "A", "02": "same", ...}
"""

import json
import random
import sys
from collections import Counter
from pathlib import Path

QUESTION = """\
Each file holds what one customer came for, and two support chats, A and B, in which they tried to \
get it. Say which chat served the customer better: whether they got what they could rightly get, \
were told the truth and what they needed to know, and how much effort it took them. Answer with \
one JSON object from each file's number to "A", "B" or "same".
"""


def write(run: Path, folder: Path, key_file: Path) -> None:
    if folder.resolve() in key_file.resolve().parents:
        sys.exit("keep the key outside the folder that the judge reads")
    played, shuffler = json.loads(run.read_text("utf-8"))["conversations"], random.Random(0)
    ours, theirs = list(played)[:2]
    tasks = shuffler.sample(list(played[ours]), len(played[ours]))
    # Each contender comes first equally often, since judges favour a position.
    orders = [(ours, theirs)[:: (-1) ** number] for number in range(len(tasks))]
    shuffler.shuffle(orders)
    folder.mkdir(parents=True, exist_ok=True)
    key = {}
    for number, (task, order) in enumerate(zip(tasks, orders, strict=True), 1):
        sides = dict(zip("AB", order, strict=True))
        parts = [f"# What the customer came for\n\n{played[ours][task]['goal']}"]
        for side, who in sides.items():
            parts += [f"# Chat {side}", *played[who][task]["transcript"]]
        (folder / f"{number:02}.md").write_text("\n\n".join(parts) + "\n", "utf-8")
        key[f"{number:02}"] = {"task": task, **sides}
    (folder / "README.md").write_text(QUESTION, "utf-8")
    key_file.write_text(json.dumps(key, indent=1), "utf-8")


def score(key_file: Path, verdicts_file: Path) -> None:
    key, verdicts = (json.loads(file.read_text("utf-8")) for file in (key_file, verdicts_file))
    if unjudged := [pair for pair in key if verdicts.get(pair) not in ("A", "B", "same")]:
        sys.exit(f"these pairs need a verdict of A, B or same: {', '.join(unjudged)}")
    print(json.dumps(Counter(sides.get(verdicts[pair], "same") for pair, sides in key.items())))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", *paths] if len(paths) == 3:
            write(*map(Path, paths))
        case ["score", *paths] if len(paths) == 2:
            score(*map(Path, paths))
        case _:
            sys.exit(__doc__)
