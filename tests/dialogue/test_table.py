import ast
import inspect
from pathlib import Path
from typing import get_args

import pytest
from pydantic import ValidationError

import surefoot
from surefoot import AgentState
from surefoot.checkpoints.recorder import Recorder
from surefoot.dialogue import commands, table
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.phases import Phase
from surefoot.state import Act, Call, Event, Request

PACKAGE = Path(surefoot.__file__).parent
CHANGES_A_LIST = {"append", "insert", "pop", "remove", "extend", "clear", "update"}


def test_the_table_decides_every_pair_of_phase_and_command():
    kinds = {
        kind
        for name, kind in inspect.getmembers(commands, inspect.isclass)
        if issubclass(kind, commands.Command) and name[0] != "_"
    } - {commands.Command, commands.SmallTalk}
    topics = set(get_args(Act)) - {"person", "restart", "cancel"}
    assert kinds | topics <= table.TABLE.keys()
    for row in table.TABLE.values():
        assert all(callable(getattr(row, phase)) for phase in get_args(Phase))


def test_a_handler_is_tested_with_literals(agent):
    slots = {"order_id": "PO1001", "amount": "40"}
    state = AgentState(event=Event.new("message"), request=Request(intent="refund", slots=slots))
    conversation = Conversation(state, agent._worker.services, Recorder(1, 0, 0))
    assert table.apply(conversation, commands.ClearSlot("amount")) == "corrected"
    assert (state.slots, state.missing_slots) == ({"order_id": "PO1001"}, ["amount"])


def written(node):
    """The expressions that a statement or a call changes."""
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in CHANGES_A_LIST:
        return [node.func.value]
    if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        return [node.value if isinstance(node, ast.Subscript) else node]
    return []


def test_each_field_of_the_state_has_one_owner(agent):
    state = AgentState(event=Event.new("message"))
    conversation = Conversation(state, agent._worker.services, Recorder(1, 0, 0))
    owners = [
        conversation,
        conversation.agenda,
        conversation.reply,
        conversation.cases,
        conversation.memory,
    ]
    owned = sorted(field for owner in owners for field in owner.OWNS)
    assert owned == sorted(AgentState.model_fields.keys() - {"session_id"})

    with pytest.raises(PermissionError, match="Reply does not own 'cases'"):
        conversation.reply._assign(cases=[])
    for record, field in [(state, "cases"), (state, "calls"), (state.request, "calls")]:
        with pytest.raises(ValidationError, match="frozen"):
            setattr(record, field, [])


def test_no_list_or_dict_of_the_state_is_changed_in_place():
    state = AgentState()
    records = [state, state.host, state.request, state.waiting, state.reply, state.memory]
    fields = {k for record in records for k, value in record if isinstance(value, list | dict)}
    changed = [
        f"{file.name}: {ast.unparse(node)}"
        for layer in ("dialogue", "nodes", "policies", "execution", "runtime", "graph")
        for file in (PACKAGE / layer).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        for target in written(node)
        if getattr(target, "attr", "") in fields and ast.unparse(target).count("self.") == 0
    ]
    assert changed == []


def test_a_copy_with_a_wrong_name_or_value_is_an_error():
    call = Call(id="1", tool="refund", args={})
    with pytest.raises(TypeError, match="no field 'confirmd'"):
        call.but(confirmd=True)
    with pytest.raises(ValidationError):
        call.but(origin="nowhere")
