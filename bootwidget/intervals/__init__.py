"""From a finished distribution to intervals, tests and notes. Nothing here resamples."""
