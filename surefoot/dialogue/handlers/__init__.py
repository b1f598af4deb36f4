"""Handlers apply a command to the conversation and return a reason code. They do no I/O."""
