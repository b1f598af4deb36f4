"""The nine nodes of the graph, and the moves they share."""
