"""The command line that the scripts over the recorded retail runs share."""

import gc
from argparse import ArgumentParser, Namespace
from pathlib import Path

from benchmarks.retail.runs import Data, Run, load_runs


def parser_for(description: str | None, *, store: bool = False) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    add = parser.add_argument
    add("--data", type=Path, required=True, help="the tau2-retail folder")
    add("--runs", type=Path, help="recorded runs (default: DATA/runs.jsonl)")
    if store:
        add("--store", type=Path, required=True, help="a SQLite file, made or reused")
    add("--json", action="store_true")
    return parser


def parse_and_load(parser: ArgumentParser) -> tuple[Namespace, Data, list[Run]]:
    args = parser.parse_args()
    try:
        data, runs = Data.load(args.data), load_runs(args.runs or args.data / "runs.jsonl")
    except (OSError, ValueError) as error:
        parser.error(str(error))
    gc.freeze()  # the loaded files live to the end, so the collector need not keep walking them
    return args, data, runs
