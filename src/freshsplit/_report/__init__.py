"""Results as HTML. A page is one file, with no script and nothing to fetch."""
