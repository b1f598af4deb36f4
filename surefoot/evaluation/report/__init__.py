"""Many trials: running them, their figures, and showing those."""
