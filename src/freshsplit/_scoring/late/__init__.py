"""Whether rows that were labelled late are a sample, and what to do where they are not."""
