"""Procedures: running a body over its log, and taking it on from where the log ends."""
