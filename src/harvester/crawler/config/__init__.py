"""The config: its settings, their checks and the YAML file that holds them."""
