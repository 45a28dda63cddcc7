"""Breaks a running service in every way we know, and checks what it put out."""
