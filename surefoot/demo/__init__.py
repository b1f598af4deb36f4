"""An after-sales desk on a small SQLite shop. `desk.py` is the example to copy."""
