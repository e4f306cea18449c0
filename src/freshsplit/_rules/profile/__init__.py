"""What a table's columns are, told from their names and from how their values go together."""
