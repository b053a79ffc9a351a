"""Annotators' labels: keeping them, merging them, and measuring how far they agree."""
