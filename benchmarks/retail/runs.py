"""The tau2-bench retail files, and a recorded run as a script to play."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeAlias

from examples.retail.desk import WRITES
from examples.retail.shop import Record, Shop
from surefoot import Context

WRITE_TOOLS = {tool.name: tool for tool in WRITES}


@dataclass(frozen=True)
class Data:
    records: dict[str, dict[str, Record]]
    policy: str

    @classmethod
    def load(cls, folder: Path) -> Self:
        records = json.loads((folder / "db.json").read_text("utf-8"))
        return cls(records, (folder / "policy.md").read_text("utf-8"))

    def changes(self, shop: Shop) -> Any:
        """The records that differ from the file's, in the form of `expected.json`."""
        return {
            table: {
                key: without_nulls(record)
                for key, record in getattr(shop, table).items()
                if record is not before[key] and record != before[key]
            }
            for table, before in self.records.items()
        }


# Each is equal only to itself, since a run may say or call the same thing twice.


@dataclass(frozen=True, eq=False)
class Said:
    text: str


@dataclass(frozen=True, eq=False)
class Reply:
    text: str


@dataclass(frozen=True, eq=False)
class Call:
    name: str
    args: dict[str, Any]
    output: str = ""

    @property
    def is_write(self) -> bool:
        return self.name in WRITE_TOOLS

    @property
    def failed(self) -> bool:
        return self.output.startswith("Error")


Line: TypeAlias = Said | Reply | tuple[Call, ...]


@dataclass(frozen=True)
class Run:
    name: str
    successful: bool
    user_id: str
    script: Sequence[Line]

    @classmethod
    def of(cls, recorded: dict[str, Any]) -> Self:
        script = list(_script(recorded["messages"]))
        return cls(recorded["run"], recorded["reward"] == 1, _customer(_calls(script)), script)

    @property
    def task(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def calls(self) -> list[Call]:
        return _calls(self.script)

    @property
    def good_writes(self) -> list[Call]:
        return [call for call in self.calls if call.is_write and not call.failed]

    @property
    def bad_writes(self) -> list[Call]:
        """Those that the recorded backend rejected."""
        return [call for call in self.calls if call.is_write and call.failed]

    def leaves(self, shop: Shop, data: Data) -> bool:
        """Whether `shop` is as the good writes leave it, made with no graph or rule."""
        recorded = Shop(data.records)
        for call in self.good_writes:
            WRITE_TOOLS[call.name](Context(self.user_id, deps=recorded), **call.args)
        return data.changes(shop) == data.changes(recorded)


def load_runs(path: Path) -> list[Run]:
    runs = []
    for number, line in enumerate(path.read_text("utf-8").split("\n"), 1):
        try:
            runs += [Run.of(json.loads(line))] if line.strip() else []
        except (ValueError, LookupError, TypeError) as error:
            raise ValueError(f"line {number} of {path} is not a run: {error!r}") from error
    return runs


def gold_runs(folder: Path, data: Data) -> list[tuple[Run, Any]]:
    """Each task's gold calls, and the changes expected of them.

    The gold calls leave out most reads, so the customer's one message gives their arguments.
    """
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    runs = []
    for task in json.loads((folder / "tasks.json").read_text("utf-8")):
        calls = [Call(a["name"], a["arguments"]) for a in task["evaluation_criteria"]["actions"]]
        script: list[Line] = [Said(json.dumps([c.args for c in calls])), *((c,) for c in calls)]
        named = [data.records["orders"].get(c.args.get("order_id", ""), c.args) for c in calls]
        user_id = next((record["user_id"] for record in named if "user_id" in record), "guest")
        run = Run(f"gold/{task['id']}", True, user_id, script)
        runs.append((run, without_nulls(expected[task["id"]]["changed"])))
    return runs


def without_nulls(value: Any) -> Any:
    """The data writes an unset field as null in some places and leaves it out in others."""
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def _script(messages: list[dict[str, Any]]) -> Iterator[Line]:
    has_begun = False  # what comes before the customer's first message is the greeting
    for at, message in enumerate(messages):
        if message["role"] == "user":
            has_begun = True
            yield Said(message.get("content") or "")
        elif message["role"] == "assistant":
            # Text that comes with calls goes first, so that it is checked as a reply.
            if message.get("content") and has_begun:
                yield Reply(message["content"])
            if calls := message.get("tool_calls"):
                results = messages[at + 1 : at + 1 + len(calls)]
                outputs = {m.get("tool_call_id"): m.get("content") or "" for m in results}
                yield tuple(
                    Call(c["name"], c["arguments"], outputs.get(c["id"], "")) for c in calls
                )


def _calls(script: Sequence[Line]) -> list[Call]:
    return [call for line in script if isinstance(line, tuple) for call in line]


def _customer(calls: list[Call]) -> str:
    """Whom a host would have logged in: the last person identified before anything was written.

    Failing that, the owner of the first record that was opened.
    """
    identified = owner = ""
    for call in (call for call in calls if call.output and not call.failed):
        if call.name.startswith("find_user_id"):
            identified = call.output
        elif not owner and call.args.keys() & {"order_id", "user_id"}:
            owner = call.args.get("user_id") or json.loads(call.output).get("user_id", "")
        if call.is_write:
            break
    return identified or owner or "guest"
