"""Randomization tests: how extreme the data are among all that the null hypothesis could give."""
