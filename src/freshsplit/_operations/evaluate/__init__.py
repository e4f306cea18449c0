"""Score, compare and rank models on a held-out split."""
