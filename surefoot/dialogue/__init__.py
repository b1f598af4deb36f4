"""The conversation: commands, phases, the table between them, and the owners of the state."""
