"""Live turns: leases, retries and upkeep."""
