"""Java literals, mostly from the edges of their types."""

import random

BITS = {"byte": 8, "short": 16, "char": 16, "int": 32, "long": 64}
REAL_LITERALS = (
    "0.0",
    "-0.0",
    "1.0",
    "-1.0",
    "0.5",
    "2.0",
    "0.1",
    "-2.5",
    "3.0",
    "1e10",
    "0x1p31",
    "-0x1p63",
    "0x1p24",
)
REAL_LIMITS = ("NaN", "POSITIVE_INFINITY", "NEGATIVE_INFINITY", "MIN_VALUE", "MAX_VALUE", "MIN_NORMAL")
STRINGS = ("Aaaa", "BBaa", "carafe", "caf\\u00e9 au lait", "\\u20acuro", "aaaaaaaaaab")


def wrapped(value: int, type_: str) -> int:
    """The value after Java's overflow in a signed type."""
    half = 1 << BITS[type_] - 1
    return (value + half) % (2 * half) - half


def largest(type_: str) -> int:
    return (1 << BITS[type_] - 1) - 1


def integer(chance: random.Random, type_: str) -> int:
    bits = BITS[type_]
    power = 1 << chance.choice((7, 8, 15, 16, 31, 32, bits - 1, chance.randrange(bits), chance.randrange(bits)))
    near_power = chance.choice((power, -power)) + chance.choice((-1, 0, 0, 1))
    small = chance.randint(-4, 12)
    return wrapped(chance.choice((small, small, near_power, near_power, chance.getrandbits(bits))), type_)


def integer_literal(value: int, type_: str) -> str:
    if type_ not in ("int", "long"):
        return f"(({type_}) {value})"
    return signed(f"{value}L" if type_ == "long" else str(value))


def signed(literal: str) -> str:
    return f"({literal})" if literal.startswith("-") else literal


def constant(chance: random.Random, type_: str) -> str:
    """A constant of a primitive type, or the simplest fresh value of a reference type."""
    if type_ in BITS:
        return integer_literal(integer(chance, type_), type_)
    if type_.endswith("[]"):
        return f"(new {type_[:-2]}[{chance.randint(4, 19)}])"
    match type_:
        case "boolean":
            return chance.choice(("true", "false"))
        case "float" | "double" if chance.random() < 0.2:
            return f"{type_.title()}.{chance.choice(REAL_LIMITS)}"
        case "float" | "double":
            return signed(chance.choice(REAL_LITERALS) + type_[0])
        case "String":
            return f'"{chance.choice(STRINGS)}"'
        case "Integer" | "Long":
            return f"{type_}.valueOf({constant(chance, 'int')})"
        case "IntUnaryOperator":
            return "IntUnaryOperator.identity()"
        case "Object":
            return f"((Object) {constant(chance, 'Cell')})"
        case _:
            return f"(new {type_}({constant(chance, 'int')}))"
