"""The layer check finds each kind of forbidden include, and nothing else."""

from pathlib import PurePath

from tests.scenarios import Sandbox
from tools.layers import read_layers, violations

LAYERS = read_layers("""
carafe_layer(base)
carafe_layer(heap USES base PUBLIC_HEADERS barrier.h heap.h x86_64/cards.h)
carafe_layer(machine USES base TEST_LIBRARIES Zydis)
carafe_layer(compiler USES heap
             machine LIBRARIES ffi)
carafe_layer(runtime USES heap)
""")


def problems(path: str, line: str) -> list[str]:
    return list(violations(LAYERS, PurePath(path), f"// Purpose.\n{line}\n"))


def test_allows_downward_includes(_: Sandbox) -> None:
    assert LAYERS["compiler"].uses == {"compiler", "heap", "machine", "base"}
    for header in ('"base/os.h"', '"compiler/ir/graph.h"', '"heap/barrier.h"', "<sys/mman.h>"):
        assert problems("compiler/ir/graph.cpp", f"#include {header}") == []


def test_finds_upward_and_sideways_includes(_: Sandbox) -> None:
    assert problems("base/a.h", '#include "heap/heap.h"') == ["src/base/a.h:2: base may not include heap/heap.h"]
    assert problems("heap/a.h", "#  include <machine/frame.h>")
    assert problems("heap/a.h", '#include "base/../machine/frame.h"')
    assert problems("stray/a.h", "")


def test_keeps_the_heap_from_the_compiler(_: Sandbox) -> None:
    assert "may include only" in problems("compiler/a.h", '#include "heap/heap.h"')[0]


def test_keeps_private_headers_to_their_layer(_: Sandbox) -> None:
    assert "may include only" in problems("runtime/a.h", '#include "heap/regions.h"')[0]
    assert problems("runtime/a.h", '#include "heap/heap.h"') == []
    assert problems("runtime/a.h", '#include "heap/x86_64/cards.h"') == []
    assert problems("heap/a.h", '#include "heap/regions.h"') == []
