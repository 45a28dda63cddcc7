"""The errors that a user can cause and mend. Commands print them without a traceback."""


class NewsdedupError(Exception):
    """A setting, file, model or stored state is unusable. The message names the cause."""


class BadRecordError(NewsdedupError, ValueError):
    """One record cannot be read as an article. The records around it are not affected."""
