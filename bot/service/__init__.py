"""The web service, its inbox and its jobs."""
