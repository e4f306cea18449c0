"""Choose the rows to label next."""
