"""Taking a secret out of a message before anything else reads, stores or shows it."""

SECRET = "••••••"
"""Stands in a message for the secret that was asked for."""
HIDDEN = "•••"
"""Stands for what may be a secret and is not used, such as a mistyped code."""
