"""Write the hand-written oracles into the current profile, as `NAME-rules`."""

from functools import partial

import msgspec

from graybox.envs.resolving import resolve_env
from graybox.oracles.hand_written import HAND_WRITTEN, RULE_SETS
from graybox.store.cards import OracleCard, Provenance
from graybox.store.oracle_file import write_oracle
from graybox.store.storage import Storage
from graybox.store.versioned_json import content_id

for name, rules in RULE_SETS.items():
    env = resolve_env(rules.env_id)
    card = OracleCard(
        id=content_id([msgspec.json.encode([name, env.record()])]),
        env_record=env.record(),
        view=rules.view,
        algo=HAND_WRITTEN,
        steps=0,
        acting=name,
        made=Provenance({}),
    )
    write = partial(write_oracle, agent_zip=None, card=card)
    print(Storage().profile().add("oracle", f"{name}-rules", write).path)
