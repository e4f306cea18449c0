"""Splits by time: consecutive periods, or parts of a repeating cycle."""
