"""The commands and their options. What they run is imported lazily, so that each starts quickly."""
