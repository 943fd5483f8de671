"""Checks that includes point only downwards, following the USES of each layer in CMakeLists.txt."""

import re
from collections.abc import Iterator
from pathlib import PurePath

# (including layer, included layer) -> the only headers that may be included.
NARROW_INTERFACES = {("compiler", "heap"): {"heap/barrier.h"}}

INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def read_layers(cmake_text: str) -> dict[str, set[str]]:
    """Maps each layer to those that it may include, itself among them."""
    layers: dict[str, set[str]] = {}
    for name, arguments in re.findall(r"^carafe_layer\((\w+)([^)]*)\)", cmake_text, re.MULTILINE):
        uses = re.search(r"\bUSES((?:\s+[a-z]\w*)+)", arguments)
        layers[name] = {name}.union(*(layers[used] for used in (uses[1].split() if uses else [])))
    return layers


def violations(layers: dict[str, set[str]], path: PurePath, text: str) -> Iterator[str]:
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
        elif target in layers and target not in layers[layer]:
            yield f"src/{path}:{number}: {layer} may not include {header}"
        elif header not in (allowed := NARROW_INTERFACES.get((layer, target), {header})):
            yield f"src/{path}:{number}: of {target}, {layer} may include only {' and '.join(sorted(allowed))}"
