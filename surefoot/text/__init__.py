"""Language packs, and reading and writing plain text. A leaf: every layer may import it."""
