"""The public face of the operations."""
