"""Writes the body of one method by filling the holes of rules, within a budget of interpreted work."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field

from tests.generated import loops, sweeps
from tests.generated.constants import constant, integer, integer_literal
from tests.generated.grammar import HOLE, INTEGERS, NARROW, NUMBERS, PRIMITIVES, REALS, Grammar

LATE_ROUNDS = range(12, 32)  # After Harness.WARM_ROUNDS.
MOST_REPEATS = 60
TYPES = {*PRIMITIVES, "Cell", "Base", "Object", "String", "Integer", "Long", "IntUnaryOperator"}
TYPES |= {f"{element}[]" for element in (*PRIMITIVES, "Object")}


@dataclass(frozen=True)
class Variable:
    type: str
    name: str
    initial: str = ""
    writable: bool = True


@dataclass(frozen=True)
class Method:
    name: str
    result: str
    parameters: list[Variable]
    cost: int


@dataclass
class Shared:
    """What the methods of a program have in common. A method calls only those written before it."""

    chance: random.Random
    grammar: Grammar
    statics: list[Variable] = field(default_factory=list)
    methods: list[Method] = field(default_factory=list)
    lambdas: list[Method] = field(default_factory=list)


class Body:
    def __init__(self, shared: Shared, parameters: list[Variable], result: str, budget: int, width: int) -> None:
        """`width` is the number of variables that each type may have; those that are missing become locals."""
        self.shared = shared
        self.chance = shared.chance
        self.result = result
        self.budget = budget
        self.width = width
        self.parameters = parameters
        self.locals: list[Variable] = []
        self.scoped: list[Variable] = []
        self.jumps: list[str] = []
        self.cost = 0
        self.repeats = 1
        self.nesting = 0
        self.names = 0

    def expand(self, kind: str, depth: int = 3) -> str:
        if kind in SPECIAL:
            return SPECIAL[kind](self)
        if kind[0] == ".":
            return self.operand(kind[1:])
        is_leaf = depth <= 0 or kind not in self.shared.grammar.rules
        if kind[0] == "=" and (is_leaf or self.chance.random() < 0.6):
            return self.variable(kind[1:], writable=True)
        if kind in TYPES and (is_leaf or self.chance.random() < (0.2 if kind in PRIMITIVES else 0.6)):
            return self.operand(kind)
        if kind.endswith("Call"):
            return self.call(kind.removesuffix("Call"))
        rule = self.shared.grammar.pick(kind)
        self.cost += rule.cost * self.repeats
        if kind in ("simple", "compound", "guarded"):
            return self.fill(rule.pieces, self.chance.choice((1, 2, 2, 3)))
        text = self.fill(rule.pieces, depth - 1)
        is_one_hole = len(rule.pieces) == 3 and not rule.pieces[0] and not rule.pieces[2]
        return text if is_one_hole or kind[0] == "=" else f"({text})"

    def fill(self, pieces: list[str], depth: int) -> str:
        texts = pieces.copy()
        declared: list[Variable] = []
        for position in range(1, len(pieces), 2):
            hole = pieces[position]
            if hole.isdigit():
                texts[position] = texts[2 * int(hole) - 1]
            elif hole[0] == "+":
                declared.append(Variable(hole[1:], self.new_name("t")))
                texts[position] = declared[-1].name
            elif hole == "block":
                texts[position] = self.block(declared)
            else:
                texts[position] = self.expand(hole, depth)
        return "".join(texts)

    def new_name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    # Variables

    def operand(self, type_: str) -> str:
        self.cost += self.repeats
        if type_ in PRIMITIVES and self.chance.random() < 0.15:
            return constant(self.chance, type_)
        return self.variable(type_)

    def variable(self, type_: str, writable: bool = False) -> str:
        def usable(variables: list[Variable]) -> list[str]:
            return [each.name for each in variables if each.type == type_ and (each.writable or not writable)]

        if (inner := usable(self.scoped)) and self.chance.random() < 0.5:
            return self.chance.choice(inner)
        known = usable(self.parameters + self.locals)
        if self.chance.random() < 0.1 or not (known or self.width):
            return self.static(type_)
        width = self.width if type_ in INTEGERS + REALS else min(self.width, 2)
        if self.chance.random() * width >= len(known):
            self.locals.append(Variable(type_, self.new_name(type_[0].lower()), self.initial_value(type_)))
            return self.locals[-1].name
        return self.chance.choice(known)

    def initial_value(self, type_: str) -> str:
        numbers = [each.name for each in self.parameters if each.type in INTEGERS + REALS]
        if type_ in INTEGERS + REALS + NARROW and numbers and self.chance.random() < 0.8:
            return (
                f"({type_}) ({self.chance.choice(numbers)} {self.chance.choice('+-*')} {constant(self.chance, 'int')})"
            )
        return self.static(type_) if self.chance.random() < 0.3 else constant(self.chance, type_)

    def static(self, type_: str) -> str:
        statics = self.shared.statics
        known = [each.name for each in statics if each.type == type_]
        if self.chance.random() * 2 >= len(known):
            statics.append(Variable(type_, f"static{len(statics)}", constant(self.chance, type_)))
            return statics[-1].name
        return self.chance.choice(known)

    def counter(self) -> str:
        counters = [each.name for each in self.scoped if each.type == "int" and not each.writable]
        return self.chance.choice(counters or ["round"])

    # Calls

    def call(self, type_: str) -> str:
        left = (self.budget - self.cost) // self.repeats
        results = NUMBERS if type_ in NUMBERS else TYPES if type_ == "Object" else [type_]
        callees = [method for method in self.shared.methods if method.result in results and method.cost <= left]
        if not callees:
            return self.operand(type_)
        callee = self.chance.choice(callees)
        return self.call_of(callee) if callee.result == type_ else f"(({type_}) {self.call_of(callee)})"

    def call_of(self, callee: Method) -> str:
        self.cost += callee.cost * self.repeats
        arguments = (self.expand(each.type, self.chance.randrange(2)) for each in callee.parameters)
        return f"({callee.name}({', '.join(arguments)}))"

    def lambda_(self) -> str:
        if not self.shared.lambdas:
            return constant(self.chance, "IntUnaryOperator")
        return self.call_of(self.chance.choice(self.shared.lambdas))

    # Statements

    def statement(self) -> str:
        if self.cost < self.budget and self.chance.random() < 0.45 / (1 + 0.7 * self.nesting):
            return self.expand("guarded" if self.nesting == 0 and self.chance.random() < 0.25 else "compound")
        return self.expand("simple")

    def block(self, declared: list[Variable], jumps: tuple[str, ...] = (), trips: int = 1) -> str:
        outside = self.scoped, self.jumps, self.repeats, self.nesting
        self.scoped, self.jumps = self.scoped + declared, [*self.jumps, *jumps]
        self.repeats *= trips
        self.nesting += 1
        text = "\n".join([self.statement() for _ in range(self.chance.choice((1, 1, 2, 2, 3)))])
        self.scoped, self.jumps, self.repeats, self.nesting = outside
        return text

    def jump(self) -> str:
        if self.jumps and self.chance.random() < 0.9:
            return self.chance.choice(self.jumps)
        return f"if ({self.expand('rare', 1)}) return {self.expand(self.result, 1)}"

    def labelled(self) -> str:
        label = self.new_name("block")
        return f"{label}: {{\n{self.block([], (f'break {label}',))}\n}}"

    def loop(self, make: Callable[[random.Random, int], loops.Loop]) -> str:
        most = max(1, min(MOST_REPEATS // self.repeats, self.chance.choice((3, 6, 10, 35))))
        loop = make(self.chance, most)
        counter, label = self.new_name("k"), self.new_name("loop")
        self.repeats *= loop.trips
        opening = self.fill(HOLE.split(loop.opening), 1).replace("#", counter).replace("LABEL", label)
        self.repeats //= loop.trips
        jumps = (f"break {label}", f"continue {label}")
        inside = self.block([Variable(loop.counter_type, counter, writable=False)], jumps, loop.trips)
        return f"{opening}\n{inside}\n{loop.closing.replace('#', counter)}"

    def array_loop(self) -> str:
        if self.repeats * loops.LONGEST_ARRAY > MOST_REPEATS:
            return self.expand("simple")
        element = self.chance.choice(("int", *INTEGERS, *REALS, *NARROW))
        hazards = "hazards" in self.shared.grammar.features
        return self.loop(lambda chance, _: loops.array_loop(chance, element, hazards))

    def sweep(self) -> str:
        if self.repeats > 1:
            return self.expand("simple")
        self.cost += sweeps.COST
        text = sweeps.sweep(self.chance, "hazards" in self.shared.grammar.features)
        return self.fill(HOLE.split(text), 1).replace("#", self.new_name("s"))

    def switch(self) -> str:
        """Dense or sparse, and at times at the end of the range of int."""
        first = self.chance.choice((0, 0, -2, 2**31 - 8, -(2**31)))
        spacing = self.chance.choice((1, 1, 1000)) if abs(first) < 8 else 1
        selector = f"({self.expand('int', 2)} % 9) * {spacing} + {integer_literal(first, 'int')}"
        labels = [f"case {first + spacing * step}:" for step in self.chance.sample(range(8), self.chance.randint(1, 6))]
        if self.chance.random() < 0.7:
            labels.insert(self.chance.randint(0, len(labels)), "default:")
        lines = [f"switch ({selector}) {{"]
        for label in labels:
            lines += [label, self.block([]) if self.chance.random() < 0.25 else self.expand("simple")]
            lines += ["break;"] * (self.chance.random() < 0.7)
        return "\n".join([*lines, "}"])


# The kinds that code fills in, rather than rules.
SPECIAL: dict[str, Callable[[Body], str]] = {
    "sweep": Body.sweep,
    "small": lambda body: str(body.chance.choice((0, 1, 2, 3, 8, 16, 24, 31, 32, 33, 63, 64))),
    "tiny": lambda body: integer_literal(body.chance.randint(-3, 4), "int"),
    "comparison": lambda body: body.chance.choice(("<", "<=", "==", "!=", ">=", ">")),
    "smallIndex": lambda body: str(body.chance.randrange(4)),
    "lateRound": lambda body: str(body.chance.choice(LATE_ROUNDS)),
    "counter": Body.counter,
    "lambda": Body.lambda_,
    "jump": Body.jump,
    "labelled": Body.labelled,
    "switch": Body.switch,
    "countedLoop": lambda body: body.loop(loops.counted_loop),
    "edgeLoop": lambda body: body.loop(loops.edge_loop),
    "arrayLoop": Body.array_loop,
    "CellStatic": lambda body: body.static("Cell"),
}


def add_special_kinds(type_: str) -> None:
    SPECIAL[f"{type_}Constant"] = lambda body: constant(body.chance, type_)
    SPECIAL[f"{type_}Variable"] = lambda body: body.variable(type_, writable=True)
    SPECIAL[f"{type_}Static"] = lambda body: body.static(type_)
    if type_ in INTEGERS:
        SPECIAL[f"{type_}Factor"] = lambda body: integer_literal(integer(body.chance, type_) or -1, type_)


for number_type in INTEGERS + REALS:
    add_special_kinds(number_type)
