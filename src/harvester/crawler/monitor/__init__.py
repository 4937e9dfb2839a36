"""How the sites and outputs are doing, for the log, `harvester status` and metrics."""
