"""The validate, repair, ask, validate loop."""
