"""A statistic fitted to the rows of one sample, group or arm, and what follows from them alone."""
