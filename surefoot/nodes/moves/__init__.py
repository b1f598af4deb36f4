"""What any node may do: queue a request, ask a question, word a reply, open a case."""
