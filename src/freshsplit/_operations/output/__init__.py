"""`read`, `assignments` and `export`, and what they keep back."""
