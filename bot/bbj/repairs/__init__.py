"""Edits that mend errors without a model."""
