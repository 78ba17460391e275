"""The CPQG paper's experiments: prompts made from worked problems, and its protocol of section 4.4."""
