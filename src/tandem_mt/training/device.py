"""Where training runs, and in what precision."""

import ctypes
import platform
import timeit
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # From glibc's malloc.h


@dataclass(frozen=True)
class Device:
    place: torch.device
    dtype: torch.dtype  # Of a generator's working copy. The optimiser keeps float32.
    processes: int = 1
    matrix_rate: float | None = None  # Of one core, in operations a second, once it has been measured

    @property
    def is_gpu(self) -> bool:
        return self.place.type == "cuda"

    def measured(self) -> "Device":
        """CPUs of one kind differ more than twofold. This takes about a tenth of a second."""
        if self.is_gpu:
            return self
        rows, weights = torch.ones(1024, 256, dtype=self.dtype), torch.ones(256, 768, dtype=self.dtype)
        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # In so short a time, several threads may not yet have a core each.
        seconds = min(timeit.repeat(lambda: rows @ weights, number=1, repeat=40))
        torch.set_num_threads(threads)
        return replace(self, matrix_rate=2 * len(rows) * weights.numel() / seconds)

    def seconds_per_token(self, weights: float) -> float:
        """In training: six operations a weight at about half of the matrix rate, and the rest."""
        if self.is_gpu:
            return (6 * weights / 3e13 + 2e-6) / self.processes
        rate = self.matrix_rate or (3.5e11 if self.dtype == torch.bfloat16 else 1e11)
        return (6 * weights / (0.5 * rate) + 4.5e-5) / (torch.get_num_threads() * self.processes) ** 0.85

    def __str__(self) -> str:
        name = torch.cuda.get_device_name() if self.is_gpu else f"{torch.get_num_threads()} CPU thread(s)"
        name = f"{self.processes} × {name}" if self.processes > 1 else name
        return f"{name} in {str(self.dtype).removeprefix('torch.')}"


def choose_device(precision: str, processes: int = 1) -> Device:
    """`auto` is bfloat16 where the hardware multiplies it natively; elsewhere it would be far slower than float32."""
    if torch.cuda.is_available():
        place, native = torch.device("cuda"), torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        place, native = torch.device("cpu"), bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    is_half = precision == "bfloat16" or (precision == "auto" and native)
    return Device(place, torch.bfloat16 if is_half else torch.float32, processes)


def seed_torch(keys: Sequence[int]) -> None:
    """Quick enough for every update, which `torch.manual_seed` is not."""
    seed = int(np.random.SeedSequence(keys).generate_state(1)[0])
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_initialized():
        torch.cuda.manual_seed(seed)


def tune_process() -> None:
    torch.set_flush_denormal(True)
    if platform.libc_ver()[0] == "glibc":
        # By default each large tensor goes back to the system, and its pages fault in again at the next step.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, 1 << 30)
