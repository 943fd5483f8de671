"""The rules for statements.

Every jump is conditional, so that javac finds nothing unreachable. A line is a whole statement, or opens or closes a
block, so that the reducer can work on lines.
"""

from tests.generated.grammar import INTEGERS, NARROW, NUMBERS, PRIMITIVES, REALS, rules

CAUGHT = ("ArithmeticException", "NullPointerException", "IndexOutOfBoundsException", "ClassCastException", "Failure")
ELEMENTS = (*PRIMITIVES, "Object")

SIMPLE = [
    *rules("core", "simple", "$=@ = $@;", "$=@ += $@;", each=INTEGERS + REALS, weight=4),
    *rules("core", "simple", "$=@ ^= $@;", "$=@ -= $@;", "$=@ >>= $distance;", "$=@++;", each=INTEGERS),
    *rules("core", "simple", "$=@ = $@;", "$=@ *= $long;", "$=@ >>>= $small;", each=NARROW, weight=0.5),
    *rules("core", "simple", "$=boolean = $boolean;", "$=int += $double;"),
    *rules("core", "simple", "mix($@);", each=(*INTEGERS, *REALS, "boolean"), weight=2),
    *rules("core", "simple", "$=int += $intCall;", "$=long ^= $longCall;", "mix($ObjectCall);", weight=3),
    *rules("core", "simple", "{ @ $+@ = $@Variable; $2 = $@Variable; $4 = $1; }", each=INTEGERS + REALS),
    *rules("core", "simple", "if ($boolean) $jump;", "if ($rare) $jump;", weight=2),
    *rules("arrays", "simple", "$@[][$index] = $@;", "$=@[] = $@[];", each=ELEMENTS, weight=0.7),
    *rules(
        "arrays",
        "simple",
        "Arrays.fill($@[], $@);",
        "System.arraycopy($@[], $index, $@[], $index, $int & 1);",
        "System.arraycopy($.@[], 0, $1, 1, $1.length - 1);",
        "System.arraycopy($.@[], $smallIndex, $@[], 0, 4 - $2);",
        each=ELEMENTS,
        weight=0.2,
    ),
    *rules("arrays hazards", "simple", "(round > $lateRound ? new Number[4] : $.Object[])[$index] = $Object;"),
    *rules(
        "arrays hazards",
        "simple",
        "if ($.int >= $tiny / 3 && $1 $comparison $.int[].length) mix($5[$1 + $tiny / 3]);",
    ),
    # A store between two reads, perhaps through an alias.
    *rules(
        "arrays",
        "simple",
        "{ mix($.@[][$index]); ($boolean ? $1 : $@[])[$index] = $@; mix($1[$2]); }",
        each=NUMBERS,
        weight=0.5,
    ),
    *rules(
        "objects",
        "simple",
        "{ $.Cell.@Field = $@; ($boolean ? $1 : $Cell).@Field = $@; mix($1.@Field); }",
        each=INTEGERS + REALS,
    ),
    *rules("objects", "simple", "$=Cell = $Cell;", "$Cell.next = $Cell;", "$=Object = $Object;", weight=3),
    *rules("objects", "simple", "if ($rare) mix($.Cell);", "if ($rare) $CellStatic = $.Cell;", weight=2),
    *rules("objects", "simple", "$.Cell.@Field = $@;", each=PRIMITIVES),
    *rules("objects", "simple", "{ $.Cell.@Field = $@; mix($.Cell.@Field); $1.@Field = $.@; }", each=INTEGERS),
    *rules("objects locks", "simple", "mix($.Cell.add($.int) + $1.add($int) + $.Cell.add(1));"),
    *rules("classes", "simple", "$=Base = $Base;", "mix($Base.act($int));", weight=3),
    *rules("lambdas", "simple", "$=IntUnaryOperator = $IntUnaryOperator;", weight=2),
    *rules("boxes", "simple", "$=Integer += $int;", "$=Long = $Long;", "$=Long++;", weight=2),
    *rules("strings", "simple", "$=String = $String;", weight=4),
    *rules("exceptions", "simple", "if ($rare) throw new Failure($int);", weight=4),
]

COMPOUND = [
    *rules("core", "compound", "if ($boolean) {\n$block\n}", "if ($boolean) {\n$block\n} else {\n$block\n}", weight=2),
    *rules("core", "compound", "if ($rare) {\n$block\n}", "$labelled"),
    *rules("loops", "compound", "$countedLoop", "$edgeLoop", weight=3),
    *rules("loops", "compound", "{\nmix($@Static);\n$countedLoop\nmix($1);\n}", each=INTEGERS, weight=0.5),
    *rules(
        "loops", "compound", "for (int $+Hidden = 0; $1 < 12; $1++) {\nif (round % 3 == 0) {\n$simple\n}\n$simple\n}"
    ),
    *rules("loops arrays", "compound", "$arrayLoop", weight=4),
    *rules("sweeps reals", "compound", "$sweep", weight=25),
    *rules("switches", "compound", "$switch", weight=3),
    *rules(
        "switches strings",
        "compound",
        'switch ($String) {\ncase "Aaaa":\n$block\ncase "BBaa":\n$block\nbreak;\ndefault:\n$block\n}',
    ),
    *rules(
        "objects",
        "compound",
        "{\nCell $+Cell = new Cell($int);\n$block\nmix($1.intField + $1.longField);\n}",
        "{\nCell $+Cell = new Cell($long, new Cell($int));\n$block\nif ($rare) mix($1);\n}",
        "if ($Object instanceof Cell $+Cell) {\n$block\n}",
    ),
    *rules("arrays", "compound", "{\n@[] $+@[] = new @[4];\n$block\nmix($1[$index]);\n}", each=("int", "double")),
    # No variable names this array, so it cannot escape.
    *rules(
        "arrays",
        "compound",
        "{\n@[] $+Hidden = new @[5];\n$1[$index] = $@;\n$block\n$1[$index] = $@;\n$block\nmix($1[$index]);\n}",
        each=ELEMENTS,
        weight=0.5,
    ),
    *rules("locks", "compound", "synchronized ($.Cell) {\n$block\n}\nsynchronized ($1) {\n$block\n}"),
    *rules("locks", "compound", "synchronized ($Cell) {\n$block\n}", weight=2),
    *rules(
        "locks",
        "compound",
        "synchronized (new Object()) {\n$block\n}",
        "synchronized ($.Cell) {\nsynchronized ($1) {\n$block\n}\nmix(Thread.holdsLock($1));\n}",
        "{\nCell $+Cell = new Cell($int);\nsynchronized ($1) {\n$block\n}\nmix(Thread.holdsLock($1));\n}",
    ),
    *rules(
        "exceptions",
        "compound",
        "try {\n$block\n} catch (RuntimeException $+Thrown) {\ninspect($2);\n$block\n}",
        "try {\n$block\n} finally {\n$block\n}",
        "try {\n$block\nif ($boolean) throw new Failure($int);\n} catch (Failure $+Thrown) {\n$=int += $4.code;\n}",
    ),
    *rules(
        "exceptions hazards",
        "compound",
        "try {\n$block\n} catch (@ $+Thrown) {\n$block\n} finally {\n$simple\n}",
        each=CAUGHT,
        weight=0.3,
    ),
]

# Keeps one hazard from ending the whole round.
GUARDED = rules("core", "guarded", "try {\n$compound\n} catch (RuntimeException $+Thrown) {\ninspect($2);\n}")

RULES = SIMPLE + COMPOUND + GUARDED
