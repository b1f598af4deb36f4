"""Reading what customers write, locally or with a model."""
