"""Readers turn an event into a command. They may ask a model, and they change no state."""
