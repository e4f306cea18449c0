"""Look for held-out rows in a corpus: training data of any shape. `subjects` is the way in."""
