"""The estimators that select from a pool."""
