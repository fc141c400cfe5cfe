"""Live translation services: what one is, a client for each kind, and sending lines to many at once."""
