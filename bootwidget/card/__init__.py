"""The live card and its one-file export."""
