"""How much a run may spend, in seconds or in generator updates."""

import re
import time
from typing import Literal, Self

from pydantic import PositiveFloat

from tandem_mt.errors import UserError
from tandem_mt.settings import Settings

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_PART = re.compile(r"(\d+(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?|rs?)?|d(?:ays?)?) ?")


class Budget(Settings):
    amount: PositiveFloat
    unit: Literal["seconds", "steps"]

    @classmethod
    def asked(cls, time: str | float | None, steps: int | None) -> Self | None:
        if time is not None and steps is not None:
            raise UserError("Give --time or --steps, not both.")
        amount = steps if time is None else parse_duration(time) if isinstance(time, str) else time
        if amount is not None and not 0 < amount < float("inf"):
            raise UserError("The budget must be more than zero, as in --time 10m or --steps 1000.")
        return None if amount is None else cls(amount=amount, unit="steps" if time is None else "seconds")

    def __str__(self) -> str:
        return f"{self.amount:,.0f} steps" if self.unit == "steps" else format_duration(self.amount)


def parse_duration(text: str) -> float:
    plain = text.strip().lower()
    if not plain or _PART.sub("", plain):
        raise UserError(f"{text!r} is not a time. Give a number and a unit, as in 90s, 10m, 2h or 1h30m.")
    return sum(float(number) * _SECONDS[unit[0]] for number, unit in _PART.findall(plain))


def format_duration(seconds: float) -> str:
    minutes, seconds = divmod(round(max(0, seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}h{minutes:02}m" if hours else f"{minutes}m{seconds:02}s" if minutes else f"{seconds}s"


class Clock:
    """The seconds that a run has spent, over all its sittings."""

    def __init__(self, started: float) -> None:
        self._started = started
        self.earlier = 0.0

    def __call__(self) -> float:
        return self.earlier + time.monotonic() - self._started
