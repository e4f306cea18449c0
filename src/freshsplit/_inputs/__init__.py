"""Files and frames, on their way to becoming typed tables."""
