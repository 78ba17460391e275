"""A question as the learning platforms see it, whichever of their formats carries it."""
