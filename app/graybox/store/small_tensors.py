"""Writing small safetensors quickly.

The library spends 60 µs on each file before it copies a byte, which would be a fifth of the time
that a log of thousands of episodes takes to import. The bytes are the same as the library's.
"""

from collections.abc import Mapping

import msgspec
import numpy as np

from graybox.spaces.arrays import Array

_TYPES = {"<i8": "I64", "<f8": "F64", "<f4": "F32", "|u1": "U8", "|b1": "BOOL"}
_RANKED = {np.dtype(code): (rank, name) for rank, (code, name) in enumerate(_TYPES.items())}


def as_safetensors(arrays: Mapping[str, Array]) -> bytes:
    header, contents, end = {}, [], 0
    # The widest types come first, so that every array is aligned.
    for (_, kind), name in sorted((_RANKED[own.dtype], name) for name, own in arrays.items()):
        array = arrays[name]
        offsets = (end, end := end + array.nbytes)
        header[name] = {"dtype": kind, "shape": array.shape, "data_offsets": offsets}
        contents.append(np.ascontiguousarray(array).data)
    text = msgspec.json.encode(header)
    text += b" " * (-len(text) % 8)
    return b"".join([len(text).to_bytes(8, "little"), text, *contents])
