"""Checks that includes point only downwards and at public headers, following the layers of CMakeLists.txt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

# (including layer, included layer) -> the only ones of its public headers that may be included.
NARROW_INTERFACES = {("compiler", "heap"): {"heap/barrier.h"}}

INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


@dataclass(frozen=True)
class Layer:
    uses: set[str]  # Directly or not, itself among them.
    public_headers: set[str]  # Empty if all are public.


def words_after(keyword: str, arguments: str) -> list[str]:
    found = re.search(rf"\b{keyword}((?:\s+[a-z][\w./]*)+)", arguments)
    return found[1].split() if found else []


def read_layers(cmake_text: str) -> dict[str, Layer]:
    layers: dict[str, Layer] = {}
    for name, arguments in re.findall(r"^carafe_layer\((\w+)([^)]*)\)", cmake_text, re.MULTILINE):
        layers[name] = Layer(
            uses={name}.union(*(layers[used].uses for used in words_after("USES", arguments))),
            public_headers={f"{name}/{header}" for header in words_after("PUBLIC_HEADERS", arguments)},
        )
    return layers


def violations(layers: dict[str, Layer], path: PurePath, text: str) -> Iterator[str]:
    """Yields a message for each forbidden include of the file whose path below src/ is given."""
    layer = path.parts[0]
    if layer not in layers:
        yield f"src/{path}: {layer} is not a layer of CMakeLists.txt"
        return
    for number, line in enumerate(text.splitlines(), 1):
        if not (include := INCLUDE.match(line)):
            continue
        delimiter, header = include.groups()
        target = header.partition("/")[0]
        if ".." in header or (delimiter == '"' and target not in layers):
            yield f"src/{path}:{number}: name {header} by its path below src/"
        elif target not in layers or target == layer:
            continue
        elif target not in layers[layer].uses:
            yield f"src/{path}:{number}: {layer} may not include {header}"
        elif (
            allowed := NARROW_INTERFACES.get((layer, target), layers[target].public_headers)
        ) and header not in allowed:
            yield f"src/{path}:{number}: of {target}, {layer} may include only {', '.join(sorted(allowed))}"
