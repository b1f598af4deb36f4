"""The state, the table of transitions and the builder."""
