"""One tab's game."""

from graybox.envs.actions import action_labels
from graybox.envs.engine import Engine
from graybox.envs.starts import Start
from graybox.pipeline.registry import summarise
from graybox.play.episode import Episode
from graybox.play.policy import Decisions, Floats
from graybox.store.models import load_model
from graybox.store.storage import Storage
from graybox.trees.tree import Trace, Tree
from graybox.web.messages import Frame, Instant, Load, Model, Route, Screen, TreeArrays
from graybox.web.pictures import encode_png


class Session:
    """It rests between a decision and its effect, so frame, path and action belong together."""

    _episode: Episode
    _decision: Decisions

    def __init__(self, storage: Storage, request: Load) -> None:
        entry = storage.registered(request.ref)
        self._policy = load_model(entry)
        self._summary = summarise(storage, entry)
        self._engine = Engine(self._policy.env)
        self.reset(request)

    def reset(self, instant: Instant) -> None:
        """A step past the end of the game stops at the end."""
        self._episode = Episode(self._engine, Start(instant.seed), [self._policy.view])
        self._decide()
        while self._episode.length < instant.step and not self._episode.step.over:
            self.advance()

    def advance(self) -> None:
        if not self._episode.step.over:
            self._episode.advance(int(self._decision.actions[0]))
            self._decide()

    def model(self) -> Model:
        policy = self._policy
        height, width, _ = self._episode.step.frame.shape
        return Model(
            summary=self._summary,
            mode=policy.mode,
            score_kind=policy.score_kind,
            actions=action_labels(policy.env),
            screen=Screen(width, height, *policy.view.screen_rows(height)),
            planes=policy.view.planes,
            shape=policy.view.shape,
            tree=_arrays(policy) if isinstance(policy, Tree) else None,
        )

    def frame(self) -> Frame:
        episode, decision = self._episode, self._decision
        return Frame(
            seed=episode.start.seed,
            step=episode.length,
            score=episode.score,
            lives=episode.step.lives,
            over=episode.step.over,
            png=encode_png(episode.step.frame),
            observation=episode.observations[0].tobytes(),
            action=int(decision.actions[0]),
            scores=decision.scores[0].tolist(),
            route=self._route(),
        )

    def _decide(self) -> None:
        episode = self._episode
        self._decision = self._policy.decide(episode.observations[0][None], [episode.rng])

    def _route(self) -> Route | None:
        tree, trace = self._policy, self._decision
        if not (isinstance(tree, Tree) and isinstance(trace, Trace)):
            return None
        return Route(
            path=tree.shape.path_to(int(trace.ends[0])),
            likeliest=int(trace.likeliest[0]),
            margins=trace.margins[0].tolist(),
            reach=trace.reach[0].tolist(),
        )


def _arrays(tree: Tree) -> TreeArrays:
    def packed(array: Floats) -> bytes:
        return array.astype("<f4").tobytes()

    return TreeArrays(
        children=tree.shape.children.tolist(),
        weights=packed(tree.weights),
        bias=tree.bias.tolist(),
        logits=tree.logits.tolist(),
        centre=packed(tree.centre),
        spread=packed(tree.spread),
    )
