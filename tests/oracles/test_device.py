from pathlib import Path

import pytest
import torch

from graybox.oracles.device import has_fast_bfloat16


def test_bfloat16_is_fast_only_on_a_cpu_that_has_its_instructions():
    if not (cpuinfo := Path("/proc/cpuinfo")).exists():
        pytest.skip("Only Linux lists the CPU's instructions.")
    assert has_fast_bfloat16(torch.device("cpu")) == ("avx512_bf16" in cpuinfo.read_text().split())
    assert not has_fast_bfloat16(torch.device("cuda"))
