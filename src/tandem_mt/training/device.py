"""Where training runs, and in what precision."""

import ctypes
import platform
from dataclasses import dataclass

import torch

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # From glibc's malloc.h


@dataclass(frozen=True)
class Device:
    place: torch.device
    dtype: torch.dtype  # Of a generator's working copy. The optimiser keeps float32.

    def seconds_per_token(self, weights: float) -> float:
        """A nominal figure for training, which never depends on the clock: six operations a weight, and the rest."""
        if self.place.type == "cuda":
            return 6 * weights / 3e13 + 2e-6
        matrix_rate = 3.3e11 if self.dtype == torch.bfloat16 else 7e10
        return (6 * weights / matrix_rate + 3e-5) / torch.get_num_threads() ** 0.85

    def __str__(self) -> str:
        name = torch.cuda.get_device_name() if self.place.type == "cuda" else f"{torch.get_num_threads()} CPU thread(s)"
        return f"{name} in {str(self.dtype).removeprefix('torch.')}"


def choose_device(precision: str) -> Device:
    """`auto` is bfloat16 where the hardware multiplies it natively; elsewhere it would be far slower than float32."""
    if torch.cuda.is_available():
        place, native = torch.device("cuda"), torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        place, native = torch.device("cpu"), bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return Device(
        place, torch.bfloat16 if precision == "bfloat16" or (precision == "auto" and native) else torch.float32
    )


def tune_process() -> None:
    torch.set_flush_denormal(True)
    if platform.libc_ver()[0] == "glibc":
        # By default each large tensor goes back to the system, and its pages fault in again at the next step.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, 1 << 30)
