"""Working out what each input of a graph is given, from its name and its shape."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import prod

from msgspec import structs

from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.oracles.onnx.graph import Port
from graybox.oracles.onnx.wiring import MAX_NUMBERS, Feed, Inputs, Span
from graybox.prose import listed
from graybox.spaces.parts import Part
from graybox.views.view import View

_MASK_NAMES = ("action_mask", "action_masks", "mask", "masks")


@dataclass(frozen=True)
class _Offer:
    """An offer is one form in which something can be given to an input."""

    feed: Feed
    words: str

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.feed.shape[axis] for axis in self.feed.axes) or self.feed.shape


def match_inputs(
    ports: Sequence[Port], used: frozenset[str], env: EnvSpec, view: View
) -> tuple[Inputs, list[str]]:
    """Return the feeds of a graph, and a sentence about each of those that are `used`."""
    needed = [port for port in ports if port.name in used]
    if not needed or any(port.dtype is None for port in ports):
        raise GrayboxError(
            "This policy does not act on arrays of numbers. Export one that takes the observation."
        )
    parts: tuple[Part, ...] = getattr(env.observation_space, "parts", ())
    unmasked = [port for port in needed if port.key not in _MASK_NAMES]
    feeds, batches, sentences = [], set(), []
    for port in needed:
        offers = list(_of_key(port, parts))
        if port.key in _MASK_NAMES and not offers:
            offers = [_mask(port, env)]
        elif [port] == unmasked:
            offers += _pictures(view) if view.is_on_screen else _whole(parts, env, view)
        elif not offers:
            raise _unknown_inputs(needed, parts)
        feed, batch, words = _first_that_fits(port, offers, env)
        feeds.append(feed)
        batches.add(batch)
        sentences.append(f"The input {port} gets {words}.")
    batch = min(filter(None, batches), default=None)
    if len(batches - {None}) > 1 or (batch or 1) * sum(feed.size for feed in feeds) > MAX_NUMBERS:
        raise GrayboxError(
            f"The inputs {listed(list(map(str, needed)))} have batches that differ or are too "
            "large. Export the policy with an example of one observation."
        )
    idle = [_idle(port) for port in ports if port not in needed]
    return Inputs((*feeds, *idle), batch), sentences


def _first_that_fits(
    port: Port, offers: Sequence[_Offer], env: EnvSpec
) -> tuple[Feed, int | None, str]:
    for is_batch in (True, False):
        lengths = port.shape[is_batch:]
        for offer in offers if len(port.shape) >= is_batch else ():
            if len(lengths) == len(offer.shape) and all(
                length in (None, own) for length, own in zip(lengths, offer.shape, strict=True)
            ):
                feed = structs.replace(offer.feed, name=port.name, is_batch=is_batch)
                return feed, port.shape[0] if is_batch else 1, offer.words
    shapes = dict.fromkeys(f"({', '.join(['any', *map(str, own.shape)])})" for own in offers)
    raise GrayboxError(
        f"This policy takes {port}, but {env.id} gives {listed(list(shapes), 'or')}. "
        "Check --env, and pass --wrapper or --frame-stack if it was trained with those."
    )


def _observed(shape: tuple[int, ...], spans: Sequence[Span], words: str) -> _Offer:
    return _Offer(Feed("", "observation", shape, tuple(spans)), words)


def _pictures(view: View) -> Iterator[_Offer]:
    whole, words = [Span(0, prod(view.shape))], "the picture, from 0 to 255"
    yield (first := _observed(view.shape, whole, f"{words}, as channels, rows and columns"))
    last = structs.replace(first.feed, axes=(1, 2, 0))
    yield _Offer(last, f"{words}, as rows, columns and channels")
    if view.shape[0] == 1:
        yield _observed(view.shape[1:], whole, words)


def _whole(parts: Sequence[Part], env: EnvSpec, view: View) -> Iterator[_Offer]:
    [size], [frame] = view.shape, env.observation_space.shape
    words = "the observation"
    if keys := [str(part.path[-1]) for part in parts if part.path]:
        words = f"the observation's parts in the order {', '.join(keys)}"
    if size == frame:
        yield from _forms(parts or [Part((), (size,))], 0, words)
        return
    words += f" for the last {size // frame} steps, oldest first, with zeros before the game"
    for shape in ((size,), (size // frame, frame)):
        yield _observed(shape, [Span(0, size)], words)


def _of_key(port: Port, parts: Sequence[Part]) -> Iterator[_Offer]:
    for part, start in zip(parts, accumulate((own.size for own in parts), initial=0), strict=False):
        if port.name == _key(part):
            yield from _forms([part], start, "that key of the observation")


def _key(part: Part) -> str:
    return ".".join(map(str, part.path))


def _forms(parts: Sequence[Part], start: int, words: str) -> Iterator[_Offer]:
    """Offer adjoining parts as a frame holds them, and then as the environment gives them."""
    size, is_coded = sum(part.size for part in parts), any(part.counts for part in parts)
    yield _observed((size,), [Span(start, size)], words + ", with choices one-hot" * is_coded)
    spans = []
    for part in parts:
        codes: list[tuple[int, int | None]] = list(zip(part.counts, part.starts, strict=True))
        for width, first in codes or [(part.size, None)]:
            spans.append(Span(start, width, first))
            start += width
    words += ", with choices as numbers" * is_coded
    yield _observed((sum(prod(part.shape) for part in parts),), spans, words)
    if len(parts) == 1:
        yield _observed(parts[0].shape, spans, words)


def _mask(port: Port, env: EnvSpec) -> _Offer:
    if not env.masked:
        raise GrayboxError(
            f"This policy takes the mask {port}, and {env.id} has none. Give the environment a "
            'method action_masks(), or an info["action_mask"].'
        )
    return _Offer(Feed("", "mask", (env.action_space.size,)), "the mask, with 1 for a legal action")


def _idle(port: Port) -> Feed:
    return Feed(port.name, "nothing", tuple(length or 1 for length in port.shape), is_batch=False)


def _unknown_inputs(ports: Sequence[Port], parts: Sequence[Part]) -> GrayboxError:
    keys = [_key(part) for part in parts if part.path]
    return GrayboxError(
        f"This policy takes {listed(list(map(str, ports)))}. Export it with one input for the "
        "observation"
        + (f", or one for each of the keys {listed(keys)}" if keys else "")
        + ", and if need be one called `action_mask`. A recurrent policy cannot be explained, "
        "because a tree has no memory to copy its state into."
    )
