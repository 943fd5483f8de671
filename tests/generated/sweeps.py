"""Long loops with small bodies over arrays of their own: the shapes that a compiler unrolls or vectorises.

A sweep is a whole statement. Its text has holes, and `#` where a fresh name goes.
"""

import random

from tests.generated.grammar import INTEGERS, NARROW, REALS

# Of interpreted work.
COST = 1500


def term(chance: random.Random, element: str, depth: int) -> str:
    """Mostly of the element's type or of int, which is what vectors can do."""
    if depth == 0:
        return chance.choice(
            ("#A[#]", "#A[#]", "#B[#]", "#B[#]", "#B[# + #Shift]", "#C[#]", "#B[#Start]", "#Fixed", "#Fixed", "#", "3")
        )
    first, second = (term(chance, element, chance.randrange(depth)) for _ in range(2))
    forms = [f"{first} {operator} {second}" for operator in "++-*"] + [f"-{first}", f"Math.abs({first})"]
    forms += [f"Math.min({first}, {second})", f"Math.max({first}, {second})"]
    if element in REALS:
        forms += [f"{first} / (double) {second}", f"({element}) Math.sqrt({first})", f"(float) {first}"]
        forms += [f"Math.fma({first}, {second}, #Fixed)"]
    else:
        comparison = chance.choice(("<", "<=", ">", ">=", "==", "!="))
        forms += [f"{first} {operator} {second}" for operator in "&|^"]
        forms += [f"{first} {operator} $small" for operator in ("<<", ">>", ">>>")]
        forms += [f"{first} {operator} {second}" for operator in ("<<", ">>", ">>>")]
        forms += [f"({chance.choice((*NARROW, *INTEGERS, 'double'))}) {first}".replace("(double)", "(int) (double)")]
        forms += [f"Long.bitCount({first})", f"Integer.bitCount((int) {first})", f"{first} / 7", f"{first} % 10"]
        forms += [f"Long.rotateLeft({first}, $small)", f"Integer.rotateLeft((int) {first}, $small)"]
        forms += [f"{first} {comparison} {second} ? 1 : 0", f"{first} {comparison} #Fixed ? {first} : {second}"]
    return f"({chance.choice(forms)})"


def statement(chance: random.Random, element: str, other: str, total: str) -> str:
    value = term(chance, element, chance.randint(0, 2))
    stores = [f"#A[#] = ({element}) {value};", f"#B[#] += {value};", f"#C[#] = ({other}) {value};"]
    sums = [f"#Total += {value};", f"#Total -= {value};", f"#Total = Math.max(#Total, ({total}) {value});"]
    if total in INTEGERS:
        sums += [f"#Total {operator}= ({total}) {value};" for operator in "^|&"]
    others = [
        f"#A[# + #Shift] = ({element}) {value};",
        f"#A[#End - #] += {value};",
        "#Total += #B[# * #Shift + #Start] + #C[(# << 1) * #Shift];",
        f"#B[#Other++] = ({element}) {value};",
        f"#Total = #Total * 31 + ({total}) {value};",
        f"if ({value} == round * 77) {chance.choice(('break', 'continue', 'throw new Failure(#)'))};",
        f"synchronized (#A) {{ #Total += {value}; }}",
        f"if (({total}) {value} % 2 == 0) #Total /= 2; else #Total = 3 * #Total + 1;",
        f"if (#Shift == 0) #Total += {value}; else #A[#]++;",
        f"if ({value} > 0) #Total += #B[#Start];",
        f"if ({value} > 0) {{ #Total++; #Other ^= 1; }}",
    ]
    return chance.choice(chance.choice((stores, stores, sums, others)))


def sweep(chance: random.Random, hazards: bool) -> str:
    element = chance.choice(("int", "int", *INTEGERS, *REALS, *NARROW))
    total = chance.choice((*INTEGERS, element if element in REALS else "int"))
    slip = "($rare ? 4 : 0)" if hazards else "0"
    opening, closing = chance.choice(
        (
            *[("for (int # = #Start; # < #End; #++) {", "}")] * 4,
            ("for (int # = 0; # <= #End; #++) {", "}"),
            ("for (int # = #Start; # != #End; #++) { if (# >= #A.length) throw new Failure(#);", "}"),
            (f"for (int # = #Start; # < #End; # += {chance.choice((2, 3, 4))}) {{", "}"),
            (f"for (int # = #End; # > #Start; # -= {chance.choice((1, 1, 2, 5))}) {{", "}"),
            ("int # = #Start; do {", "} while (++# < #End);"),
            ("int # = #End; do {", f"}} while ((# -= {chance.choice((1, 2))}) >= #Start);"),
        )
    )
    arrays = [f"noise(new {element}[#Length], $long)", *(f"noise(new {element}[#Length], {seed})" for seed in (1, 2))]
    other = element if element in REALS or chance.random() < 0.7 else chance.choice(("int", "long"))
    return "\n".join(
        (
            "{",
            f"int #Length = {chance.choice((40, 70, 150, 290))} + round, #Shift = $int & 1, #Start = $int & 3;",
            f"int #End = #Length - 3 + {slip}, #Other = 0;",
            f"{element}[] #A = {arrays[0]}, #B = {chance.choice((arrays[1], f'$rare ? #A : {arrays[1]}'))};",
            f"{other}[] #C = {arrays[2].replace(element, other)};",
            f"{element} #Fixed = ${element};",
            f"{total} #Total = ${total};",
            opening,
            *(statement(chance, element, other, total) for _ in range(chance.choice((1, 1, 1, 2, 3)))),
            closing,
            "System.arraycopy(#A, #Start, #B, #Shift, $int & (round < 20 ? 7 : 31));",
            "mix(#A); mix(#B); mix(#C); mix(#Total);",
            "}",
        )
    )
