"""Further simulations: coverage, calibration and permutation tests."""
