"""The key table of new rows, and the index of stored ones. They hold no cell but labels."""
