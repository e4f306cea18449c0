"""What a server does, and for whom. None of it knows of HTTP."""
