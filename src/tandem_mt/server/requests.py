"""What a request may say, and reading it within limits."""

from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl

import anyio
from fastapi import HTTPException, Request
from pydantic import BaseModel, Field, field_validator
from pydantic_core import from_json
from starlette.types import Message

MAX_BODY_BYTES = 1_000_000
MAX_TEXTS = 10_000
MAX_ALTERNATIVES = 10
_SECONDS_TO_SEND = 30

Code = Annotated[str, Field(min_length=1, max_length=40)]


class DetectRequest(BaseModel):
    q: str


class TranslateRequest(BaseModel):
    q: str | Annotated[list[str], Field(max_length=MAX_TEXTS)]
    source: Code
    target: Code
    format: Literal["text", "html"] = "text"
    alternatives: int = Field(0, ge=0, le=MAX_ALTERNATIVES)

    @field_validator("format", "alternatives", mode="before")
    @classmethod
    def _blank_is_the_default(cls, value: Any, field: Any) -> Any:
        return cls.model_fields[field.field_name].default if value in (None, "") else value


async def read_fields(request: Request) -> dict[str, Any]:
    """From the query, and from a JSON, form or multipart body."""
    request = Request(request.scope, _bounded(request))
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    try:
        with anyio.fail_after(_SECONDS_TO_SEND):
            body = await request.body()
        if kind == "application/json":
            fields = from_json(body)
        elif kind == "multipart/form-data":
            fields = dict(await request.form(max_files=0))
        else:
            fields = dict(parse_qsl(body.decode(), keep_blank_values=True, errors="strict", max_num_fields=100))
    except TimeoutError as error:
        raise HTTPException(408, f"The request was not whole after {_SECONDS_TO_SEND} seconds.") from error
    except ValueError as error:
        raise HTTPException(400, "Invalid request: the body is not valid JSON or form data in UTF-8.") from error
    if not isinstance(fields, dict):
        raise HTTPException(400, "Invalid request: the body must be a JSON object.")
    return dict(request.query_params) | fields


def _bounded(request: Request) -> Any:
    """`request.receive`, refusing at the first sign of too large a body."""
    declared, received = int(request.headers.get("content-length", 0)), 0

    async def receive() -> Message:
        nonlocal received
        if declared <= MAX_BODY_BYTES:
            message = await request.receive()
            if (received := received + len(message.get("body", b""))) <= MAX_BODY_BYTES:
                return message
        raise HTTPException(413, f"The request is larger than {MAX_BODY_BYTES:,} bytes. Send the text in parts.")

    return receive
