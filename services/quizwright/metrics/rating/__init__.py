"""Having people rate an evaluation's questions, to see how far its judge can be believed."""
