"""What the replicates say: results, tests, notes, coverage and calibration."""
