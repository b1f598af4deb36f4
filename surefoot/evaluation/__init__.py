"""Measuring an agent. `surefoot.testing`, `judge` and the CLI are the ways in.

A `scenario` is read from `files` and played as a `trial`, and many trials make a `report`.
"""
