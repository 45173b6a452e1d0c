"""Small trees for the battery, one of which breaks its limits."""

from dataclasses import replace

import numpy as np
from helpers import random_rule_tree

import graybox
from graybox.envs.gym_ids import BATTERY
from graybox.trees.lineage import Lineage
from graybox.trees.nested import LeafNode, QuestionNode, with_root

RULES = ("never Charge when soc > 90", "never Discharge when soc < 10")
CHARGE, IDLE, DISCHARGE = (LeafNode(5.0 * row) for row in np.eye(3))


def above(feature, threshold, no, yes, sign=1):
    return QuestionNode(sign * np.eye(3)[feature], -sign * threshold, 1.0, no, yes)


def battery_tree(careful=False, **lineage):
    buy, sell = CHARGE, DISCHARGE
    if careful:
        buy, sell = above(0, 90, CHARGE, IDLE), above(0, 10, DISCHARGE, IDLE, sign=-1)
    tree = with_root(random_rule_tree(0, BATTERY), above(1, 80, buy, sell))
    oracle = graybox.load("gallery/battery-oracle").id
    return replace(tree, spread=np.array([30.0, 25, 7]), lineage=Lineage(oracle=oracle, **lineage))
