"""Results in words and tables, which a terminal, a page and a notebook each lay out."""
