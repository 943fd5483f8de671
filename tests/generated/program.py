"""Assembles the program of a seed: a class hierarchy, lambdas, methods, and the round that calls them.

Nothing calls what is written after it, but for a recursion of fixed depth, so every program ends.
"""

import dataclasses
import random

from tests.generated import expressions, statements
from tests.generated.body import Body, Method, Shared, Variable
from tests.generated.constants import constant
from tests.generated.grammar import INTEGERS, NARROW, PRIMITIVES, REALS, Grammar, choose_features

IMPORTS = "import java.util.Arrays;\nimport java.util.function.IntUnaryOperator;\n"
RULES = expressions.RULES + statements.RULES
METHOD_BUDGET = 1200
TYPES_OF_FEATURES = {
    "core": ("int", "int", "int", "long", "long", "boolean", *NARROW),
    "reals": REALS * 2,
    "objects": ("Cell", "Cell", "Object"),
    "arrays": ("int[]",),
}

# make() returns Object so that the verifier does not load the subclasses before they are used.
HIERARCHY = """\
interface Shape {{
default int measure(long x) {{
return (int) (x >> 3);
}}
}}
static class Base extends Cell implements Shape {{
Base(int x) {{ super(x); }}
final int twice(int x) {{ return act(act(x)); }}
{base}
}}
static class Left extends Base {{
Left(int x) {{ super(x + 1); }}
{left}
}}
static final class Right extends Base {{
Right(int x) {{ super(-x); }}
{right}
}}
static class Late extends {late_parent} {{
static int created = round;
static {{ mix(round); }}
Late(int x) {{ super(created++); }}
{late}
}}
static Object make(int variant) {{
if (variant == 1) return new Left(round);
if (variant == 2) return new Right(round);
if (variant == 3) return new Late(round);
return new Base(round);
}}"""


def class_name(seed: int) -> str:
    return f"Program{seed}"


def generate(seed: int) -> str:
    """The text of the seed's class, which needs IMPORTS before it."""
    return indented(f"class {class_name(seed)} extends Harness {{\n{Program(seed).members()}\n}}")


def indented(text: str) -> str:
    lines = []
    level = 0
    for line in text.split("\n"):
        closes, opens = line.startswith("}"), line.endswith(("{", "break;")) and line.count("{") > 0
        level -= closes
        lines.append("  " * level + line + "\n")
        level += opens
    return "".join(lines)


def declaration(parameters: list[Variable]) -> str:
    return ", ".join(f"{each.type} {each.name}" for each in parameters)


class Program:
    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed)
        emphasis = choose_features(self.chance)
        self.features = frozenset(emphasis)
        self.shared = Shared(self.chance, Grammar(RULES, emphasis, self.chance))
        plain = {name: factor for name, factor in emphasis.items() if name not in ("classes", "lambdas")}
        self.plain_grammar = self.shared.grammar if plain == emphasis else Grammar(RULES, plain, self.chance)
        self.types = [type_ for name, types in TYPES_OF_FEATURES.items() if name in self.features for type_ in types]

    def members(self) -> str:
        members = []
        if "lambdas" in self.features:
            members += [self.lambda_factory() for _ in range(2)]
        if "classes" in self.features:
            members.append(self.hierarchy())
        members += [self.method(self.chance.randrange(2), budget=100) for _ in range(self.chance.randint(1, 3))]
        helpers = len(self.shared.methods)
        members += [self.method(self.chance.randint(3, 7), METHOD_BUDGET) for _ in range(self.chance.randint(1, 2))]
        members.append(self.round(self.shared.methods[helpers:]))
        return "\n".join([*map(self.static_field, self.shared.statics), *members])

    def static_field(self, static: Variable) -> str:
        return f"static {'volatile ' * (self.chance.random() < 0.15)}{static.type} {static.name} = {static.initial};"

    def callback_body(self, parameters: list[Variable], width: int) -> Body:
        """For code that is reached by dynamic dispatch. It makes no such call itself, as that could recurse."""
        return Body(dataclasses.replace(self.shared, grammar=self.plain_grammar), parameters, "int", 30, width)

    def lambda_factory(self) -> str:
        captured = [Variable(self.chance.choice(self.types), f"p{index}", writable=False) for index in range(2)]
        body = self.callback_body([*captured, Variable("int", "x")], width=0)
        name = f"lambda{len(self.shared.lambdas)}"
        text = f"static IntUnaryOperator {name}({declaration(captured)}) {{\nreturn x -> {body.expand('int')};\n}}"
        self.shared.lambdas.append(Method(name, "IntUnaryOperator", captured, body.cost))
        return text

    def hierarchy(self) -> str:
        def override(name: str, parameter: str) -> str:
            parameters = [Variable(parameter, "x"), Variable("Cell", "((Cell) this)", writable=False)]
            body = self.callback_body(parameters, width=1)
            return f"public int {name}({parameter} x) {{\n{self.body_text(body, self.chance.randrange(2))}\n}}"

        def overrides() -> str:
            chosen = self.chance.sample((("act", "int"), ("measure", "long")), self.chance.choice((1, 1, 2)))
            return "\n".join(override(*signature) for signature in chosen)

        return HIERARCHY.format(
            base=override("act", "int"),
            left=overrides(),
            right=overrides(),
            late=overrides(),
            late_parent=self.chance.choice(("Base", "Left")),
        )

    def method(self, size: int, budget: int) -> str:
        """Some have more parameters and locals than there are registers."""
        crowded = size > 1 and self.chance.random() < 0.25
        count = self.chance.randint(7, 18) if self.chance.random() < 0.12 else self.chance.randint(1, 4)
        parameters = [Variable(self.chance.choice(self.types) if i else "int", f"p{i}") for i in range(count)]
        name, result = f"method{len(self.shared.methods)}", self.chance.choice(["int", "int", "long", *self.types])
        body = Body(self.shared, parameters, result, budget, width=16 if crowded else min(3, 1 + size))
        while crowded and len(body.locals) < 20:
            body.variable(self.chance.choice(INTEGERS + REALS))
        text = self.body_text(body, size)
        if size <= 1 and self.chance.random() < 0.15:
            arguments = ", ".join(["(p0 & 3) - 1", *(each.name for each in parameters[1:])])
            text = f"if ((p0 & 3) != 0) mix({name}({arguments}));\n{text}"
            body.cost *= 4
        self.shared.methods.append(Method(name, result, parameters, body.cost))
        locked = "locks" in self.features and self.chance.random() < 0.3
        return f"static {'synchronized ' * locked}{result} {name}({declaration(parameters)}) {{\n{text}\n}}"

    def body_text(self, body: Body, size: int) -> str:
        lines = [body.statement() for _ in range(size)]
        result = body.expand(body.result, 2)
        if size:
            variables = [each for each in body.parameters + body.locals if each.writable]
            lines += [self.observation(each) for each in variables if self.chance.random() < 0.85]
        declarations = [f"{each.type} {each.name} = {each.initial};" for each in body.locals]
        return "\n".join([*declarations, *lines, f"return {result};"])

    def observation(self, variable: Variable) -> str:
        """Often reads an object in place, as passing it on would make it escape."""
        name = variable.name
        if variable.type == "Cell" and self.chance.random() < 0.7:
            return f"mix({name}.intField + {name}.longField + {name}.{self.chance.choice(NARROW)}Field);"
        if variable.type.endswith("[]") and self.chance.random() < 0.4:
            return f"mix({name}[{self.chance.randrange(4)}]);"
        return f"mix({name});"

    def round(self, entries: list[Method]) -> str:
        lines = []
        for method in entries:
            call = f"{method.name}({', '.join(self.aliasing_argument(each.type) for each in method.parameters)})"
            lines += ["try {", f"mix({call});", "} catch (RuntimeException thrown) {", "inspect(thrown);", "}"]
        # Starting afresh keeps a null or a NaN in a static field from spoiling all later rounds.
        lines.append("if (round % 3 == 2) {")
        for static in self.shared.statics:
            lines += [f"mix({static.name});", f"{static.name} = {self.argument(static.type)};"]
        return "\n".join(["void playRound() {", *lines, "}", "}"])

    def aliasing_argument(self, type_: str) -> str:
        """At times an object that the callee also reaches through a static field or another parameter."""
        statics = [each.name for each in self.shared.statics if each.type == type_ and type_ not in PRIMITIVES]
        return self.chance.choice(statics) if statics and self.chance.random() < 0.6 else self.argument(type_)

    def argument(self, type_: str) -> str:
        if type_ == "boolean":
            return "someLong() > 0"
        if type_ in PRIMITIVES:
            return f"({type_}) {'someDouble()' if type_ in REALS else 'someLong()'}"
        if type_.removesuffix("[]") in PRIMITIVES:
            elements = (constant(self.chance, type_[:-2]) for _ in range(self.chance.randint(3, 12)))
            return f"new {type_} {{{self.argument(type_[:-2])}, {', '.join(elements)}}}"
        return constant(self.chance, type_)
