"""Learning priors from the log, and choosing which fit is in use."""
