"""Drawing replicates: cells, the plan that combines them, and the workers that run it."""
