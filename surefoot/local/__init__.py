"""The reader that needs no model: intents from the tools' examples, and values by their types."""
