"""The check of tasks that are claimed done. Rules decide; no model takes part."""
