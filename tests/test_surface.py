"""surface.txt lists what is public, so that no change to it is an accident.

A line that is removed or changed needs its upgrade step in CHANGELOG.md.
"""

import inspect
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path

from fastapi import FastAPI
from pydantic import BaseModel

from surefoot import Agent, AgentState, Context, Reading
from surefoot.checkpoints.endings import Ending
from surefoot.checkpoints.evidence import Evidence
from surefoot.checkpoints.journal import Decision, Exchange
from surefoot.checkpoints.ledger import WriteRecord
from surefoot.checkpoints.switches import Switch
from surefoot.cli import main
from surefoot.demo.desk import TOOLS
from surefoot.replay.answers import Doubt
from surefoot.replay.drift import Drift
from surefoot.runtime.upkeep import Swept
from surefoot.server import router
from surefoot.staff.casework import CaseFile, Lookup
from surefoot.staff.report import Day, Paid, Report, Waits
from surefoot.staff.suggestions import SuggestedCall, Suggestion
from surefoot.state import Brief, Post
from surefoot.tools.definition import Options

MODULES = ("surefoot", "surefoot.server", "surefoot.testing", "surefoot.evaluation.judge")
MODULES += tuple(f"surefoot.channels.{name}" for name in ("ag_ui", "chatwoot", "twilio"))
# Not exported, but users read their fields in what the calls return.
RETURNED = (Brief, Decision, Drift, Evidence, Exchange, Swept)
RETURNED += (CaseFile, Day, Doubt, Ending, Report, Waits, WriteRecord)
RETURNED += (SuggestedCall, Suggestion, Switch)
RETURNED += (Lookup, Paid, Post)
STATE = ("intent", "slots", "missing_slots", "pending_confirm", "step_count", "status")


def parameters(name, function):
    yield name
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        place = "" if parameter.kind is parameter.KEYWORD_ONLY else f" at {position}"
        required = " required" if parameter.default is parameter.empty else ""
        if parameter.name != "self" and not parameter.name.startswith("_"):
            yield f"{name}({parameter.name}{place}{required})"


def members(name, value):
    yield name
    if value is AgentState:
        kept = (*STATE, "session_id", "user_id", "language")
        yield from (f"{name}.{field}" for field in value().model_dump() if field in kept)
    elif inspect.isfunction(value):
        yield from parameters(name, value)
    elif is_dataclass(value):
        yield from (f"{name}.{field.name}" for field in fields(value) if field.name[0] != "_")
    elif issubclass(value, BaseModel) and "testing" not in name:
        private = (
            {"by", "problems", "fitting", "is_partly_read", "is_unsure", "rest"}
            if value is Reading
            else set()
        )
        yield from (f"{name}.{field}" for field in value.model_fields.keys() - private)


def surface(agent):
    for module in map(import_module, MODULES):
        for name in module.__all__:
            yield from members(f"{module.__name__}.{name}", getattr(module, name))
    for value in RETURNED:
        yield from (f"<{value.__name__}>.{field}" for field in value.model_fields)
    yield from parameters("surefoot.Context.granted", Context.granted)
    yield from parameters("surefoot.Context.translate", Context.translate)
    for name, member in vars(Agent).items():
        if name == "__init__" or not name.startswith("_"):
            is_call = inspect.isfunction(member)
            yield from parameters(f"Agent.{name}", member) if is_call else [f"Agent.{name}"]
    yield from (f"@tool({option})" for option in Options.__annotations__)
    for name, command in main.commands.items():
        yield f"$ surefoot {name}"
        for parameter in command.params:
            yield from (f"$ surefoot {name} {o}" for o in parameter.opts + parameter.secondary_opts)
    app = FastAPI()
    app.include_router(router(agent, customer=lambda: "u", staff=lambda: "s"))
    for path, methods in app.openapi()["paths"].items():
        yield from (f"{method.upper()} {path}" for method in methods)


def test_the_public_surface_is_the_pinned_one(agent):
    pinned = Path(__file__).with_name("surface.txt").read_text(encoding="utf-8").splitlines()
    assert set(surface(agent)) == set(pinned)


def test_sync_declares_each_async_method_for_type_checkers(agent):
    methods = inspect.getmembers(Agent, inspect.iscoroutinefunction)
    declared = {name for name in vars(type(agent.sync)) if not name.startswith("_")}
    assert declared == {name for name, _ in methods if not name.startswith("_")} | {"follow"}
    assert inspect.signature(agent.sync.send) == inspect.signature(agent.send)


def test_sync_runs_a_subclasss_own_methods(tmp_path):
    class Desk(Agent):
        async def audit(self, session):
            return ["overridden"]

        async def greet(self, name):
            return f"hello {name}"

    desk = Desk(TOOLS, db=tmp_path / "desk.db")
    assert (desk.sync.audit("s"), desk.sync.greet("Ann")) == (["overridden"], "hello Ann")
