"""Calling the outside world: tools, rules, models and the ledger."""
