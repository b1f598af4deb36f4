"""The LangGraph graph: its edges, its builder, and the running of it."""
