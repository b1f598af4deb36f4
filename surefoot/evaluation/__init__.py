"""Scenarios, their metrics and reports. `surefoot.testing` and the CLI are the ways in."""
