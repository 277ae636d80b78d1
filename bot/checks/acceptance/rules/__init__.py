"""The sentences that can be decided, one module for each kind."""
