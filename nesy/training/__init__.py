"""Training networks and choice weights from observations of goals."""
