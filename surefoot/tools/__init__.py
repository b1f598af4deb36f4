"""Tools: their definitions, contracts and slots."""
