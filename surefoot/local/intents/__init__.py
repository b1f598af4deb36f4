"""Reading intents locally, from the tools' examples. `model` is the way in."""
