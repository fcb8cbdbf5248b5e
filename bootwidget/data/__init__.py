"""From what the user passed to clean, grouped columns."""
