"""Running turns: leases and retries for live ones, and the journal for replays."""
