"""The one exception that stands for a mistake in what the user gave us."""


class UserError(Exception):
    """Its message names the cause and the mend. The command prints it alone and exits with status 2."""
