"""Least squares and logistic regression, from a formula."""
