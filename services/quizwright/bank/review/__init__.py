"""What a teacher makes of each question, and what the profile learns from that."""
