"""An agent as one node of your own LangGraph graph.

Run it with `{"configurable": {"thread_id": ..., "user_id": ...}}`. A question from the agent is
your graph's interrupt. Answer it with `Command(resume="text")`, or, for a button, with
`Command(resume={"confirm": pending_id})`.
"""

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph

from surefoot import Agent


def sign_off(state: MessagesState) -> dict:
    return {"messages": [("ai", "Thank you for shopping with us.")]}


def build_graph(agent: Agent, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    graph = StateGraph(MessagesState)
    graph.add_sequence([("desk", agent.as_node()), sign_off])
    graph.add_edge(START, "desk")
    return graph.compile(checkpointer)
