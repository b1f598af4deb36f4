"""The table of transitions and the builder."""
