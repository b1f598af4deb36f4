"""The nine nodes of the graph, a file each."""
