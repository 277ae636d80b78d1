"""The one place that calls the model."""
