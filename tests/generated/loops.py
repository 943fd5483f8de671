"""Loop headers. Each bounds its own number of trips, whatever the body and the variables do.

A body never assigns the counter. Where overflow could keep a loop going, a fuse in the header's line ends it.
"""

import operator
import random
from dataclasses import dataclass

from tests.generated.constants import integer_literal, largest, wrapped

LONGEST_ARRAY = 19
TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "!=": operator.ne}


@dataclass(frozen=True)
class Loop:
    """The texts have holes, and `#` where the counter's name goes."""

    opening: str
    trips: int
    counter_type: str = "int"
    closing: str = "}"


def counted_loop(chance: random.Random, most: int) -> Loop:
    trips = chance.randint(1, most)
    stride = chance.choice((1, 1, 1, 2, 3, 4, 7))
    span = trips * stride
    return chance.choice(
        (
            Loop(f"LABEL: for (int # = 0; # < {span}; # += {stride}) {{", trips),
            Loop(f"LABEL: for (int # = {span}; # > 0; # -= {stride}) {{", trips),
            Loop(f"LABEL: for (int # = 0, #End = $int % {span}; # <= #End; # += {stride}) {{", trips),
            Loop(f"LABEL: for (int # = $int % {span}; # >= 0; # -= {stride}) {{", trips),
            Loop(f"LABEL: for (int # = 0; # < $.int % {trips + 1}; #++) {{", trips),
            Loop(f"LABEL: for (long # = $long, #End = # + {trips}; # != #End; #++) {{", trips, "long"),
            Loop(f"LABEL: for (long # = 0; # < {span}; # += {stride}) {{", trips, "long"),
            Loop(f"LABEL: for (int # = $int; # != 0; # >>>= {min(31, 32 // trips + 1)}) {{", trips + 1),
            Loop(f"LABEL: for (float # = 0; # < {trips}; # += 1.25f) {{", trips, "float"),
            Loop(f"{{ int # = {trips}; LABEL: while (#-- > 0 && $boolean) {{", trips, closing="} }"),
            Loop("{ int # = 0; LABEL: do {", trips, closing=f"}} while (++# < {trips}); }}"),
        )
    )


def edge_loop(chance: random.Random, most: int) -> Loop:
    """Counts towards a limit at the end of the counter's range, and perhaps past it."""
    type_ = chance.choice(("int", "int", "int", "long", "long", "short", "byte"))
    direction = chance.choice((1, -1))
    stride = direction * chance.choice((1, 1, 2, 3, 5, largest(type_) // 3))
    limit = (largest(type_) if direction > 0 else ~largest(type_)) - direction * chance.choice((0, 0, 1, 2, 6))
    start = wrapped(limit - stride * chance.randrange(most) - direction * chance.randrange(2), type_)
    test = chance.choice(("<", "<=", "!=") if direction > 0 else (">", ">=", "!="))
    ends = any(not TESTS[test](wrapped(start + trip * stride, type_), limit) for trip in range(most + 1))
    first, last, step = (integer_literal(value, type_) for value in (start, limit, stride))
    if chance.random() < 0.3:
        first, ends = f"({type_}) ({first} + $.int % 3)", False
    if chance.random() < 0.3:
        last, ends = f"({type_}) ({last} - {direction} * (round & 3))", False
    fuse = "" if ends else f" if (++#Fuse > {most}) break;"
    header = f"LABEL: for ({type_} # = {first}, #End = {last}, #Fuse = 0; # {test} #End; # += {step}) {{"
    return Loop(header + fuse, most, type_)


def array_loop(chance: random.Random, element: str, hazards: bool) -> Loop:
    """Indexes arrays by the counter: the shapes whose range checks a compiler removes."""
    slip = chance.choice(("($rare ? 1 : 0)", "($rare ? $.int % 3 : 0)", "1")) if hazards else "0"
    stride = chance.choice((1, 1, 1, 2, 3))
    both = "Math.min(#A.length, #B.length)"
    header, index, other = chance.choice(
        (
            (f"int # = 0; # < #A.length; # += {stride}", "#", "#B[# & 3]"),
            (f"int # = 0, #End = {both} + {slip}; # < #End; # += {stride}", "#", "#B[#]"),
            (f"int # = 0; # <= #A.length - {1 - hazards}; #++", "#", "#B[0]"),
            (f"int # = 1 - {slip}; # < #A.length; # += {stride}", "#", "#A[# - 1]"),
            (f"int # = {both} - 1, #End = -{slip}; # >= #End; # -= {stride}", "#", "#B[#]"),
            (f"int # = 0, #Shift = {slip}; # < #A.length; #++", "# + #Shift", "#A[#A.length - 1 - #]"),
            (f"int # = 0, #End = #A.length / 2 + {slip}; # < #End; #++", "2 * #", "#A[2 * # + 1]"),
            (f"int # = 0, #End = {both} - 2 + {slip}; # <= #End; #++", "# + 1", "#B[#]"),
        )
    )
    access = chance.choice(
        (f"#A[{index}] = {other};", f"#A[{index}] += {other} + ${element};", f"$={element} += #A[{index}] * {other};")
    )
    arrays = f"{element}[] #A = ${element}[], #B = ${element}[];"
    return Loop(f"{{ {arrays} LABEL: for ({header}) {{\n{access}", LONGEST_ARRAY // stride, closing="} }")
