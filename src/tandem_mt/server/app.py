"""The routes, and who may use them."""

import hmac
import ipaddress
import logging
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, JSONResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException as Refusal
from starlette.requests import ClientDisconnect

from tandem_mt.errors import UserError
from tandem_mt.server.models import Models
from tandem_mt.server.requests import DetectRequest, TranslateRequest, read_fields
from tandem_mt.server.translating import reply_to

log = logging.getLogger(__name__)

MAX_REQUESTS = 256  # At work at once
_PORT = re.compile(r":\d+$")
_PAGE = Path(__file__).parent / "page"
_PAGE_HEADERS = {"Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"}


class _Gate:
    def __init__(self, api_key: str | None, is_private: bool) -> None:
        self._api_key, self._is_private, self._at_work = api_key, is_private, 0

    @asynccontextmanager
    async def admit(self, request: Request) -> AsyncIterator[dict[str, Any]]:
        """The request's fields. Whatever goes wrong in answering it becomes a refusal."""
        # A web page can reach loopback under a name of its own, and would then count as a local user.
        if self._is_private and not is_loopback(_PORT.sub("", request.headers.get("host", "")).strip("[]")):
            raise HTTPException(403, "This server answers only as localhost. Start it with --api-key or --public.")
        if self._at_work >= MAX_REQUESTS:
            raise HTTPException(429, "Too many requests are at work. Try again shortly.", {"Retry-After": "1"})
        self._at_work += 1
        try:
            fields = await read_fields(request)
            if self._api_key and not hmac.compare_digest(
                str(fields.get("api_key", "")).encode(), self._api_key.encode()
            ):
                raise HTTPException(403, "Invalid API key")
            yield fields
        except Refusal:
            raise
        except ValidationError as error:
            first = error.errors()[0]
            raise HTTPException(400, f"Invalid request: {first['loc'][0]}: {first['msg']}") from None
        except (UserError, ClientDisconnect) as error:
            raise HTTPException(400, str(error)) from None
        except Exception as error:
            log.error(f"A request failed with {type(error).__name__}.")  # Its message may quote the user's text.
            raise HTTPException(500, "The text could not be translated.") from None
        finally:
            self._at_work -= 1


def build_app(models: Models, api_key: str | None, public: bool) -> FastAPI:
    app = FastAPI(openapi_url=None)
    gate = _Gate(api_key, is_private=not (api_key or public))
    if api_key or public:
        app.add_middleware(CORSMiddleware, allow_origins=["*"], allow_methods=["GET", "POST"], allow_headers=["*"])

    @app.exception_handler(Refusal)
    async def refuse(request: Request, refusal: Refusal) -> JSONResponse:
        return JSONResponse({"error": refusal.detail}, refusal.status_code, refusal.headers)

    @app.post("/translate")
    async def translate(request: Request) -> JSONResponse:
        async with gate.admit(request) as fields:
            return JSONResponse(await reply_to(TranslateRequest.model_validate(fields), models))

    @app.post("/detect")
    async def detect(request: Request) -> JSONResponse:
        async with gate.admit(request) as fields:
            return JSONResponse([found._asdict() for found in models.detect(DetectRequest.model_validate(fields).q)])

    @app.api_route("/languages", methods=["GET", "POST"])
    async def languages() -> JSONResponse:
        return JSONResponse(models.languages())

    @app.get("/health")
    async def health() -> JSONResponse:
        return JSONResponse({"status": "ok"})

    for route, name in {"/": "index.html", "/page.css": "page.css", "/page.js": "page.js"}.items():
        app.add_route(route, _file(name))
    return app


def _file(name: str) -> Any:
    async def send(request: Request) -> FileResponse:
        return FileResponse(_PAGE / name, headers=_PAGE_HEADERS)

    return send


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
