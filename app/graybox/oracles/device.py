"""Choosing the device on which PyTorch computes, and its precision."""

import re

import torch

from graybox.errors import GrayboxError


def choose_device(name: str) -> torch.device:
    name = name.lower()
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if not re.fullmatch(r"cpu|cuda(:(0|[1-9][0-9]?))?", name):
        raise GrayboxError(f"Unknown device {name!r}. Choose auto, cpu, cuda or cuda:N.")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise GrayboxError(f"PyTorch finds no GPU for {name!r} here. Pass --device cpu.")
    return device


def has_fast_bfloat16(device: torch.device) -> bool:
    """Tell a CPU that has bfloat16 instructions. Without them, bfloat16 is slower than float32."""
    if device.type != "cpu":
        return False
    if torch.__version__ < "2.13":  # The private name is used only in releases known to have it.
        return torch.cpu._is_avx512_bf16_supported()
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
