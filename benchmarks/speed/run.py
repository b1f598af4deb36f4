"""Speed and size, each as a ratio within one run.

    pip install -r benchmarks/requirements.txt
    python -m benchmarks.speed.run [--only PART ...] [--postgres URL] [--json]

Exits with 1 if a "must" does not hold. Run it on an idle machine.
"""

import argparse
import asyncio
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import growth, interfaces, peers, scale, workers

PARTS = {
    "session": peers.sessions,
    "slow": peers.slow_sessions,
    "reads": peers.reads,
    "interfaces": interfaces.against_send,
    "results": growth.large_results,
    "procedure": growth.long_procedure,
    "folded": scale.long_with_a_model,
    "long": scale.long_session,
    "paused": scale.many_paused,
    "concurrent": scale.concurrent,
    "letter": scale.long_message,
    "start": scale.start_up,
    "postgres": workers.throughput,
    "memory": scale.memory,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--postgres", metavar="URL", help="a server on which to make a schema")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    rows = []
    for part in options.only:
        with TemporaryDirectory() as folder:
            where = options.postgres if part == "postgres" else Path(folder)
            for row in asyncio.run(PARTS[part](where)) if where else []:
                rows.append(row)
                print(row, file=sys.stderr if options.json else sys.stdout, flush=True)
    if options.json:
        print(json.dumps([vars(row) | {"holds": row.holds} for row in rows], indent=1))
    return int(any(row.holds is False for row in rows))


if __name__ == "__main__":
    sys.exit(main())
