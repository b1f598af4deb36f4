"""The tau2-bench retail shop, on Surefoot."""
