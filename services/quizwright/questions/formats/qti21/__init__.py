"""QTI 2.1, which Blackboard reads."""
