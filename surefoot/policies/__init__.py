"""Pure decisions: no I/O, and testable with a literal."""
