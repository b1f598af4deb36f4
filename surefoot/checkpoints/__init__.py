"""What is stored: sessions, leases, checkpoints, the journal and the ledger."""
