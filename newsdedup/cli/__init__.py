"""The commands. Each is thin, and imports its work only when it runs."""
