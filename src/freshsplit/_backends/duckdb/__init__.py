"""The back end that runs in this process, and the readers that both back ends use."""
