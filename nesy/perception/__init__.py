"""Perception: the networks and priors that weigh labels, and the percepts that they read."""
