"""Queries over the users' cells: labels, samples, digests and rows on their way out."""
