"""One tool call: the host's code, the ledger, the checks on its result, and its end."""
