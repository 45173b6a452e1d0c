"""Fitting the order in which a leaf tries its options, where a mask may forbid some."""

import numpy as np

from graybox.spaces.arrays import Array

_GAPS = (0.5, 7.0)
"""The least and the most by which an option's logit leads that of the next."""


def ranked_logits(targets: Array, legal: Array, weights: Array) -> Array:
    """Return logits that rank the options of one choice, as (options,).

    Each place goes to the option that is most often right where it would be taken. So a move that
    is seldom legal, but always wanted then, comes first. Options that are never needed stay level.
    """
    logits, order, gaps = np.zeros(targets.shape[1]), [], []
    wanted, open_weights = targets * legal, weights
    while (hits := open_weights @ wanted).any():
        shares = hits / np.maximum(open_weights @ legal, 1e-12)
        best = int(np.lexsort([-hits, shares.round(9)])[-1])
        order.append(best)
        gaps.append(np.log(shares[best] / max(1 - shares[best], 1e-9)).clip(*_GAPS))
        open_weights = open_weights * ~legal[:, best]
    logits[order] = np.cumsum(gaps[::-1])[::-1]
    return logits
