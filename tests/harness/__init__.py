"""Real notebook hosts in a real browser, for tests, benchmarks and recordings."""
