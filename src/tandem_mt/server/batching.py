"""Joining the lines of concurrent requests. Nothing waits for company: a batch is what came during the last one."""

import asyncio
from collections.abc import Callable
from itertools import islice

from tandem_mt.corpus.stored import blocks
from tandem_mt.hardware import usable_cores
from tandem_mt.translation.pipeline import Translation

_SLICE = 128  # A long request goes in this many lines at a time, so that short ones get their turn.


class Batcher:
    def __init__(self, translate: Callable[[list[str]], list[Translation]]) -> None:
        self._translate = translate
        self._waiting: list[tuple[list[str], asyncio.Future[list[Translation]]]] = []
        self._workers: set[asyncio.Task[None]] = set()
        self._idle = usable_cores()

    async def __call__(self, lines: list[str]) -> list[Translation]:
        translations = []
        for part in blocks(lines, _SLICE):
            answer = asyncio.get_running_loop().create_future()
            self._waiting.append((part, answer))
            if self._idle:
                self._idle -= 1
                self._workers.add(worker := asyncio.create_task(self._work()))
                worker.add_done_callback(self._workers.discard)
            translations += await answer
        return translations

    async def _work(self) -> None:
        while taken := self._waiting:
            self._waiting = []
            try:
                lines = [line for part, _ in taken for line in part]
                translations = iter(await asyncio.to_thread(self._translate, lines))
                for part, answer in taken:
                    own = list(islice(translations, len(part)))
                    if not answer.cancelled():
                        answer.set_result(own)
            except Exception as error:
                for answer in (answer for _, answer in taken if not answer.done()):
                    answer.set_exception(error)
        self._idle += 1
