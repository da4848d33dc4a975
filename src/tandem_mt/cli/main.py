"""The command's entry: it shows progress on standard error, and turns a user's mistake into one message."""

import logging
import os
import signal
import sys
import time

from tandem_mt.cli import commands
from tandem_mt.cli.arguments import build_parser
from tandem_mt.errors import Interrupted, UserError


def main() -> None:
    started = time.monotonic()
    log = logging.getLogger("tandem_mt")
    log.addHandler(logging.StreamHandler(sys.stderr))
    log.setLevel(logging.INFO)
    log.propagate = False
    options = vars(build_parser().parse_args())
    command = options.pop("command")
    try:
        getattr(commands, command)(**options, **({"started": started} if command in ("train", "distill") else {}))
    except BrokenPipeError:  # As in `tandem translate | head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (UserError, OSError) as error:  # An OSError is a full disk, or a file that may not be written.
        log.error(f"tandem: {error}")
        sys.exit(2)
    except KeyboardInterrupt as stop:
        if isinstance(stop, Interrupted):
            log.warning(f"{stop} Run the same command again to go on.")
        sys.exit(128 + signal.SIGINT)
