"""Web search: the providers that the user has set up, then a race of keyless engines, fused into one ranking."""
