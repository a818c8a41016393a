"""Learning a rule and the perception beneath it together."""
