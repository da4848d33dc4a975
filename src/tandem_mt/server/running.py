"""Starting and stopping the server."""

import logging
import os
import signal
import socket
import threading

from tandem_mt.errors import UserError
from tandem_mt.extras import needing_extra
from tandem_mt.files import PathLike
from tandem_mt.server.models import Models
from tandem_mt.translation.translator import Translator

with needing_extra("server"):
    import uvicorn

    from tandem_mt.server.app import build_app, is_loopback

log = logging.getLogger(__name__)


def serve(
    *models: PathLike,
    host: str = "127.0.0.1",
    port: int = 5000,
    api_key: str | None = None,
    public: bool = False,
    beam: int | None = None,
) -> None:
    """Returns after SIGTERM or Ctrl-C, once the requests at work are answered. With port 0, any free one is taken."""
    api_key = api_key or os.environ.get("TANDEM_API_KEY")
    if not (is_loopback(host) or api_key or public):
        raise UserError(f"Other machines can reach {host}. Give --api-key KEY, or --public to let anyone use it.")
    app = build_app(Models([Translator(model) for model in models], beam), api_key, public)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise UserError(f"Cannot listen on {host}, port {port} ({error}). Give another --host or --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # Or each small reply waits 40 ms.
    # No access log, since a client may put its text or its key in the address.
    server = uvicorn.Server(uvicorn.Config(app, access_log=False, log_level="warning"))
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, server.handle_exit)  # uvicorn raises it again when it has stopped.
    log.info(f"Serving on http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
    with listener:
        server.run([listener])
