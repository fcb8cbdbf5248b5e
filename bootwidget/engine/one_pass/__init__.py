"""Resampled sums at the cost of one pass over the units. docs/one-pass.md explains it."""
