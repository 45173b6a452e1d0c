"""Seeded damage to bytes, JSON, arrays and the files that hold them."""

import json
from copy import deepcopy

import numpy as np
from safetensors.numpy import load, save

ODD_VALUES = [
    *(None, True, 0, 1, -1, 3, 255, 10**6, 2**63, 0.5, -1e300),
    *("", "x", "0", "../..", "\0", "\ud800", "é" * 300),
    *([], [0], [[]], [[0, 1]], ["x"], [None], {}, {"step": 1}, {"": {}}),
]


def mutated_bytes(content, rng):
    at, length = rng.randrange(len(content) + 1), rng.choice([1, 1, 2, 8, 200])
    before, part, after = content[:at], content[at : at + length], content[at + length :]
    middle = rng.choice([b"", part * 2, rng.randbytes(length), b"\xff" * length, bytes(length)])
    return before + middle + after if rng.random() < 0.9 else before


def mutated_value(value, rng):
    """With one part, at any depth, replaced, doubled or left out."""
    whole = [deepcopy(value)]
    holder, key = whole, 0
    while isinstance(part := holder[key], dict | list) and part and rng.random() < 0.9:
        holder, key = part, rng.choice(list(part) if isinstance(part, dict) else range(len(part)))
    how = rng.random()
    if how < 0.15 and holder is not whole:
        del holder[key]
    elif how < 0.3 and isinstance(holder, list):
        holder.append(part)
    else:
        holder[key] = rng.choice(ODD_VALUES)
    return whole[0]


def mutated_json(content, rng):
    return json.dumps(mutated_value(json.loads(content), rng)).encode()


def mutated_arrays(arrays, rng):
    array = arrays[name := rng.choice(sorted(arrays))]
    odd = array.astype(np.float64 if array.dtype.kind == "f" else np.int64)
    odd.flat[:1] = rng.choice([np.nan, np.inf, 1e30] if odd.dtype.kind == "f" else [-1, 99, 2**40])
    options = [odd, array[:0], array[1:], array[None], array.ravel(), array.astype(bool), None]
    changed = arrays | {name: options[rng.randrange(len(options))]}
    return {key: np.ascontiguousarray(part) for key, part in changed.items() if part is not None}


def mutated_members(members, rng):
    """The zip that is made of them has true checksums, so the damage reaches the reader."""
    content = members[name := rng.choice(sorted(members))]
    if rng.random() < 0.05:
        return {other: members[other] for other in members if other != name}
    if content.startswith(b"{") and rng.random() < 0.9:
        return members | {name: mutated_json(content, rng)}
    if name.endswith(".safetensors") and rng.random() < 0.8:
        return members | {name: save(mutated_arrays(load(content), rng))}
    return members | {name: mutated_bytes(content, rng)}
