"""The form of the generator's rules, and the choice of rules that one program is built from.

A rule is Java text with holes:

    $int, $Cell, $int[]   an expression of that type, or whatever else the rules of that kind produce
    $.int                 a variable or a constant
    $=int                 something to assign to
    $+int                 a new name, which the blocks of the same rule see as a variable of that type
    $block                a few statements
    $1, $2                the text of the rule's first or second hole again; these count as holes too
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

INTEGERS = ("int", "long")
REALS = ("float", "double")
NARROW = ("byte", "short", "char")
NUMBERS = INTEGERS + REALS + NARROW
PRIMITIVES = (*NUMBERS, "boolean")

HOLE = re.compile(r"\$(\d|[.=+]?[A-Za-z]+(?:\[\])?)")

# How often a program has each feature. Leaving some out makes the others meet more often.
FEATURES = {
    "core": 1.0,
    "reals": 0.5,
    "library": 0.5,
    "effects": 0.5,
    "loops": 0.8,
    "sweeps": 0.4,
    "switches": 0.4,
    "arrays": 0.6,
    "objects": 0.6,
    "classes": 0.35,
    "lambdas": 0.1,
    "boxes": 0.25,
    "strings": 0.15,
    "exceptions": 0.5,
    "hazards": 0.5,
    "locks": 0.3,
}

# Rough work of a rule in the interpreter, where an addition is 1.
COSTS = {"library": 5, "boxes": 5, "strings": 40, "lambdas": 10, "classes": 20}


@dataclass(frozen=True)
class Rule:
    kind: str
    features: frozenset[str]
    weight: float
    cost: int
    pieces: list[str]  # Text at the even positions, holes at the odd ones.


def rules(features: str, kind: str, *texts: str, each: Iterable[str] = ("",), weight: float = 1) -> list[Rule]:
    """Rules that need all the features named, once for each replacement of `@` in the kind and the texts."""
    made = []
    for replacement in each:
        needed = frozenset(features.split()) | ({"reals"} if replacement in REALS else set())
        cost = max(COSTS.get(feature, 1) for feature in needed)
        for text in texts:
            pieces = HOLE.split(text.replace("@", replacement))
            made.append(Rule(kind.replace("@", replacement), needed, weight, cost, pieces))
    return made


def choose_features(chance: random.Random) -> dict[str, float]:
    """A random subset of the features, each with a factor for the weights of its rules."""
    return {name: chance.choice((0.5, 1, 1, 3)) for name, share in FEATURES.items() if chance.random() < share}


class Grammar:
    """The rules that a choice of features allows, by kind."""

    def __init__(self, all_rules: list[Rule], emphasis: dict[str, float], chance: random.Random) -> None:
        self.chance = chance
        self.features = frozenset(emphasis)
        self.rules: dict[str, list[Rule]] = defaultdict(list)
        self.running_weights: dict[str, list[float]] = defaultdict(list)
        for rule in all_rules:
            if rule.features <= self.features:
                weights = self.running_weights[rule.kind]
                weight = rule.weight * max(emphasis[name] for name in rule.features)
                weights.append(weight + (weights[-1] if weights else 0))
                self.rules[rule.kind].append(rule)

    def pick(self, kind: str) -> Rule:
        return self.chance.choices(self.rules[kind], cum_weights=self.running_weights[kind])[0]
