"""The rules for expressions. Each has exactly the static type of its kind, and a result that Java defines fully.

Only rules with the feature `hazards` throw at will. The others rely on references that are not null and on arrays of
4 to 19 elements, and throw only after a hazard has broken that.
"""

from tests.generated.grammar import INTEGERS, NARROW, NUMBERS, PRIMITIVES, REALS, rules

SHIFTS = ("<<", ">>", ">>>")
WRAPPERS = {"int": "Integer", "long": "Long"}
SHAPES = ("Base", "Left", "Right", "Late")

ARITHMETIC = [
    *rules("core", "@", "$@ + $@", "$@ - $@", "$@ * $@", each=INTEGERS + REALS, weight=4),
    *rules("core", "@", "$@ & $@", "$@ | $@", "$@ ^ $@", "$@ / $@Divisor", "$@ % $@Divisor", each=INTEGERS, weight=1.5),
    *rules("core", "@", "-$@", "~$@", "$@ + $@Constant", "$@ * $@Constant", "$@ & $@Constant", each=INTEGERS),
    *rules("core", "@Divisor", "$@ | 1", "$@Factor", "$@Factor", each=INTEGERS),
    *rules("hazards", "@Divisor", "$rare ? 0 : $@Factor", "$.@", each=INTEGERS, weight=0.5),
    *(rule for type_ in INTEGERS for rule in rules("core", type_, f"${type_} @ $distance", each=SHIFTS, weight=1.5)),
    *rules("core", "distance", "$int", "$long", "$intConstant", "$small", "$small"),
    *rules("core", "@", "$@ / $@", "$@ % $.@", "-$@", "$.@ - $1", "$@ * $@Constant", "$@ + $@Constant", each=REALS),
    *rules("core", "@", "$boolean ? $@ : $@", each=PRIMITIVES, weight=2),
    *rules("core", "@", "$.@ < $.@ ? $1 : $2", "$.@ < 0 ? -$1 : $1", each=INTEGERS + REALS, weight=0.4),
    *rules("core", "int", "$boolean ? 1 : 0"),
    *(rule for to in NUMBERS for rule in rules("core", to, f"({to}) $@", each=[t for t in NUMBERS if t != to])),
    *rules("core", "@", "(@) $int", each=NARROW, weight=4),
    # What an optimiser likes to rewrite.
    *rules(
        "core",
        "@",
        "$.@ << $distance | $1 >>> -$2",
        "$@ << $small >> $2",
        "$@ << $small >>> $2",
        "$@ >> $small >> $small",
        "$@ + $.@ - $2",
        "$.@ - $1",
        "$.@ & $1 - 1",
        "$@ * $@Factor / $2",
        "$@ + $@Constant + $@Constant",
        "$@ + ($@ << ($small & 3)) + $@Constant",
        each=INTEGERS,
        weight=0.4,
    ),
    *rules("core", "long", "$int & 0xffffffffL", "(long) $int * $int", "(long) $int << 32 | $int"),
    *rules("effects", "@", "$=@ = $@", "$=@ += $@", "$=@++", "--$=@", each=NUMBERS, weight=0.5),
]

CONDITIONS = [
    *rules("core", "boolean", "$@ $comparison $@", each=INTEGERS + REALS, weight=6),
    *rules("core", "boolean", "$@ $comparison $@Constant", "!($@ $comparison $.@)", each=INTEGERS + REALS, weight=2),
    *rules("core", "boolean", "$boolean @ $boolean", each=("&&", "||", "&", "^", "==")),
    *rules("core", "boolean", "!$boolean", "($int & 1) == 0", "($long & $longConstant) != 0", "$rare", weight=2),
    *rules("core", "boolean", "$.int >= 0 && $1 < $.int", "$.int + $intConstant < $1", "$int - $int < 0"),
    # Values of a small range, and tests that depend on each other: an error of one in a range analysis shows here.
    *rules("core", "ranged", "$int & 3", "$int % 3", "$int >>> 30", "$int >> 30", "$counter", "$tiny", "$.int"),
    *rules("core", "ranged", "$ranged @ $ranged", each=("+", "-", "*", "|", "^", "&", ">>"), weight=0.4),
    *rules("core", "ranged", "$ranged / 2", "$ranged << 1", "$ranged + $tiny", "$boolean ? $ranged : $tiny"),
    *rules("core", "int", "$ranged"),
    *rules("core", "boolean", "$ranged $comparison $tiny", "$ranged $comparison $ranged", weight=5),
    *rules(
        "core",
        "boolean",
        "$.int $comparison $tiny @ $1 $comparison $3 + $tiny / 2",
        "$.int $comparison $.int @ $1 + $tiny $comparison $3",
        each=("&&", "||"),
        weight=2,
    ),
    *rules("reals", "boolean", "$.@ $comparison $1", each=REALS),
    # False throughout the warm-up, or nearly always. Never constant: javac crashes on `(true ? null : a).field`.
    *rules("core", "rare", "round == $lateRound", "round > $lateRound", "round == $lateRound && $boolean"),
    *rules("core", "rare", "($intVariable & 31) == 19", "$intVariable < -100", weight=0.5),
]

LIBRARY = [
    *rules("library", "@", "Math.min($@, $@)", "Math.max($@, $@)", "Math.abs($@)", each=INTEGERS + REALS),
    *rules("library", "@", "Math.floorDiv($@, $@Divisor)", "Math.floorMod($@, $@Divisor)", each=INTEGERS, weight=0.4),
    *rules("library", "long", "Math.multiplyHigh($long, $long)"),
    *rules("library", "short", "Short.reverseBytes($short)"),
    *rules("library", "char", "Character.reverseBytes($char)"),
    *rules("library", "double", "Math.@($double)", each=("sqrt", "floor", "ceil", "rint", "signum")),
    *rules("library", "double", "Double.longBitsToDouble($long)", "StrictMath.copySign($double, $double)"),
    *rules("library", "double", "StrictMath.log($double)", "StrictMath.atan2($double, $double)", weight=0.5),
    *rules("library", "double", "Math.fma($short, 0.1, $int)", weight=0.1),
    *rules("library hazards", "index", "java.util.Objects.checkIndex($rare ? $ranged : $int & 3, 4)", weight=0.2),
    *rules("library objects", "boolean", "Cell.class.isInstance($Object)", "$Cell.getClass().isInstance($Object)"),
    *rules("library objects", "Cell", "Cell.class.cast($Cell)"),
    *rules("library", "float", "Float.intBitsToFloat($int)", "Math.signum($float)", "(float) Math.sqrt($float)"),
    *rules("library reals", "int", "Float.floatToIntBits($float)", "Math.round($float)"),
    *rules("library reals", "int", "Double.compare($double, $double)"),
    *rules("library reals", "long", "Double.doubleToLongBits($double)", "Math.round($double)"),
    *rules("library reals", "boolean", "Double.isNaN($double)", "Float.isInfinite($float)"),
]
for type_, wrapper in WRAPPERS.items():
    one, two = f"(${type_})", f"(${type_}, ${type_})"
    counts = ("bitCount", "numberOfLeadingZeros", "numberOfTrailingZeros", "signum")
    shuffles = ("reverse", "reverseBytes", "highestOneBit", "lowestOneBit")
    LIBRARY += [
        *rules("library", "int", f"{wrapper}.@{one}", each=counts, weight=0.4),
        *rules("library", "int", f"{wrapper}.@{two}", each=("compare", "compareUnsigned"), weight=0.4),
        *rules("library", type_, f"{wrapper}.@{one}", each=shuffles, weight=0.4),
        *rules("library", type_, f"{wrapper}.rotate@(${type_}, $int)", each=("Left", "Right"), weight=0.5),
        *rules("library hazards", type_, f"Math.@Exact{two}", each=("add", "subtract", "multiply"), weight=0.15),
        *rules("library hazards", type_, f"Math.@Exact{one}", each=("negate", "increment"), weight=0.15),
    ]

ARRAYS = [
    *rules("core", "index", "$int & 3", "$smallIndex", "$counter & 3"),
    *rules("hazards", "index", "$rare ? $int : $smallIndex", "$ranged", "$int % 5", weight=0.08),
    *rules("core", "length", "4 + ($int & 15)", "4 + $smallIndex"),
    *rules("hazards", "length", "$rare ? $int % 4 : 4", weight=0.3),
    *rules("arrays", "@", "$@[][$index]", "$.@[][($int >>> 1) % $1.length]", each=PRIMITIVES, weight=3),
    *rules("arrays", "=@", "$@[][$index]", "$.@[][$1.length - 1 - $index]", each=PRIMITIVES),
    *rules("arrays", "int", "$@[].length", each=PRIMITIVES, weight=0.2),
    *rules("arrays", "boolean", "$@[] == $@[]", "Arrays.equals($@[], $@[])", each=("int", "byte", "char"), weight=0.3),
    *rules(
        "core",
        "@[]",
        "new @[$length]",
        "new @[] {$@, $.@, $.@, $.@}",
        "$@[].clone()",
        "Arrays.copyOf($@[], $length)",
        "$boolean ? $@[] : $@[]",
        each=(*PRIMITIVES, "Object"),
    ),
    *rules("arrays", "@[]", "(new @[4][$length])[$index]", each=("int", "double"), weight=0.3),
    *rules("hazards", "@[]", "$rare ? null : $.@[]", each=(*PRIMITIVES, "Object")),
    *rules("hazards", "Object[]", "$rare ? new Cell[4] : $.Object[]", "$rare ? new Number[4] : $.Object[]"),
    *rules("arrays", "Object", "$Object[][$index]", "(Object) $int[]", "(Object) $Object[]"),
    *rules("arrays", "=Object", "$Object[][$index]"),
]

OBJECTS = [
    *rules("objects", "@", "$Cell.@Field", each=PRIMITIVES, weight=5),
    *rules("objects", "=@", "$Cell.@Field", each=PRIMITIVES, weight=2),
    *rules("objects", "int", "$Cell.finalField"),
    *rules("objects", "long", "$Cell.volatileField"),
    *rules("objects", "=long", "$Cell.volatileField", weight=0.5),
    *rules("core", "Cell", "new Cell($int)", "new Cell($long, $Cell)", "$boolean ? $Cell : $Cell", weight=2),
    *rules("core", "Cell", "$Cell.nextOrSelf()", "$rare ? $Cell : new Cell($int)"),
    *rules("core", "Cell", "$.Object instanceof Cell ? (Cell) $1 : $Cell"),
    *rules("hazards", "Cell", "$rare ? null : $.Cell", "(Cell) ($rare ? $Object : $Cell)", weight=1.5),
    *rules("core", "Object", "(Object) $Cell", "$boolean ? $Object : $Object", "$Cell.payload"),
    *rules("objects", "=Object", "$Cell.payload"),
    *rules("objects", "boolean", "$Cell == $Cell", "$Cell.next == null", "$Object != null", "$Object == $Object"),
    *rules("objects", "boolean", "$Object instanceof @", each=("Cell", "Number", "Object[]", "Comparable", "int[]")),
    *rules("locks", "int", "$Cell.add($int)", weight=2),
    *rules("locks", "boolean", "Thread.holdsLock($.Cell)", weight=2),
]

CALLS = [
    *rules("core", "@", "$@Call", each=PRIMITIVES, weight=4),
    *rules("core", "@", "$@Call", each=("Cell", "Object")),
    *rules("classes", "int", "$Base.act($int)", "((Shape) $Base).measure($long)", weight=4),
    *rules("classes", "int", "$Base.twice($int)", "$rare ? Late.created : $int"),
    *rules("classes", "Base", "(Base) make($variant)", weight=4),
    *rules("classes", "Base", "new Base($int)", "$boolean ? $Base : $Base"),
    *rules("classes hazards", "Base", "(Base) (Left) ($rare ? $Base : make(1))", weight=0.5),
    *rules("classes", "variant", "$smallIndex", "$int & 1", "round % 3", "$rare ? 3 : 0", "$rare ? $int & 3 : 0"),
    *rules("classes", "Cell", "(Cell) $Base"),
    *rules("classes", "boolean", "$Base instanceof @", "$Base.getClass() == @.class", each=SHAPES, weight=0.5),
    *rules("classes", "boolean", "$Cell instanceof Shape"),
    *rules("lambdas", "int", "$IntUnaryOperator.applyAsInt($int)", weight=5),
    *rules("lambdas", "IntUnaryOperator", "$lambda", "$boolean ? $lambda : $lambda", "$lambda.andThen($lambda)"),
]

BOXES = [
    *rules("boxes", "int", "(int) $Integer", "$Integer.hashCode()", weight=2),
    *rules("boxes", "long", "(long) $Long", "$Integer.longValue()", weight=2),
    *rules("boxes", "double", "(double) (Double) $double", weight=2),
    *rules("boxes", "Integer", "(Integer) $int", "Integer.valueOf($byte)", "$boolean ? $Integer : $Integer"),
    *rules("boxes", "Long", "(Long) $long", "$boolean ? $Long : $Long"),
    *rules("boxes hazards", "Integer", "$rare ? null : $Integer", "(Integer) ($rare ? $Object : $Integer)", weight=0.2),
    *rules("boxes", "boolean", "$Integer == $Integer", "$Long.equals($Object)", "(Integer) $.int == (Integer) $1"),
    *rules("boxes", "Object", "(Object) $@", each=("Integer", "Long", "char", "double")),
]

STRINGS = [
    *rules("strings", "String", "clip($String + $@)", each=("String", "int", "char", "boolean")),
    *rules("strings", "String", "$boolean ? $String : $String", "$String.replace('a', $char)", "clip($.String)"),
    *rules("strings hazards", "String", "$String.substring($index)", weight=0.5),
    *rules("strings", "int", "$String.length()", "$String.hashCode()", "$String.compareTo($String)"),
    *rules("strings", "int", "$String.indexOf($char)", "$String.indexOf($String)"),
    *rules("strings", "char", "$String.charAt($index)", weight=4),
    *rules("strings", "boolean", "$String.equals($String)", "$String.startsWith($String)"),
    *rules("strings", "Object", "(Object) $String"),
]

RULES = ARITHMETIC + CONDITIONS + LIBRARY + ARRAYS + OBJECTS + CALLS + BOXES + STRINGS
