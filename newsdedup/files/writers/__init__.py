"""One module a format, each with a `Writer`: see `newsdedup.files.output.Writer`."""
