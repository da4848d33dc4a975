"""The exceptions that the command turns into one message, with no traceback."""


class UserError(Exception):
    """Its message names the cause and the mend. The command prints it alone and exits with status 2."""


class Interrupted(KeyboardInterrupt):
    """Training was asked to stop, and has saved its work. The same call goes on from there."""
