"""Everything that is seen: figures, reprs, the card, the export and the IPython extension."""
