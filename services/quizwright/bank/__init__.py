"""Question sets, the documents that they are written from, and the review, checks and exchange of teachers' banks."""
