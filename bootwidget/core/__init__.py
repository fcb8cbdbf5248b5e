"""Data intake, statistics, schemes, interval methods and the engine. No display code."""
