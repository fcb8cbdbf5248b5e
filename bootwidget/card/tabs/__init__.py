"""The tabs of the card beside its histogram."""
