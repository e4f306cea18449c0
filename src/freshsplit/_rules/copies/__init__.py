"""Copies of known texts and pictures among any others: contained, edited, reworded or redrawn."""
