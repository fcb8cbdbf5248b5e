"""From the arguments of a call to a finished distribution."""
