"""Shrinks a program's text for as long as it keeps failing. It knows lines and parentheses; javac judges the rest."""

import re
from collections.abc import Callable, Iterator

# The smaller texts to try at one position of a text, or None past the last position.
Step = Callable[[str, int], list[str] | None]

STRING_OR_PARENTHESIS = re.compile(r'"[^"]*"|[()]')


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def statement_end(lines: list[str], start: int) -> int:
    """The index after the statement or member that starts at this line, with its `else` and `catch` parts."""
    end = start + 1
    level = indentation(lines[start])
    while end < len(lines) and (indentation(lines[end]) > level or lines[end].startswith(" " * level + "}")):
        end += 1
    return end


def without_statements(blocks: bool) -> Step:
    """Goes from the last line to the first, so that uses go before their declarations."""

    def step(text: str, position: int) -> list[str] | None:
        lines = text.splitlines(keepends=True)
        start = len(lines) - 1 - position
        if start < 0:
            return None
        end = statement_end(lines, start)
        if lines[start].lstrip().startswith("}") or blocks != (end > start + 1):
            return []
        inside = lines[start + 1 : end]
        level = indentation(lines[start])
        first_part = next((index for index, line in enumerate(inside) if indentation(line) == level), 0)
        replacements = [[], [line[2:] for line in inside[:first_part]]] if first_part else [[]]
        return ["".join(lines[:start] + replacement + lines[end:]) for replacement in replacements]

    return step


def groups(text: str) -> list[tuple[int, int]]:
    """The spans of the parenthesised expressions, outer ones first."""
    spans, starts = [], []
    for match in STRING_OR_PARENTHESIS.finditer(text):
        if match[0] == "(":
            starts.append(match.start())
        elif match[0] == ")":
            spans.append((starts.pop(), match.end()))
    return sorted((start, end) for start, end in spans if " " in text[start:end] or "(" in text[start + 1 : end])


def simpler_expressions(text: str, position: int) -> list[str] | None:
    spans = groups(text)
    if position >= len(spans):
        return None
    start, end = spans[position]
    return [f"{text[:start]}({simpler}){text[end:]}" for simpler in stand_ins(text[start + 1 : end - 1])]


def stand_ins(expression: str) -> Iterator[str]:
    yield from ("1", "true", "false")
    reached = 0
    for start, end in groups(expression):
        if start >= reached:
            yield expression[start + 1 : end - 1]
            reached = end
    yield from dict.fromkeys(re.findall(r"\b[a-z]+\d+\b", expression)[:3])


def reduce(text: str, fails: Callable[[str], bool]) -> str:
    tried: set[str] = set()

    def still_fails(candidate: str) -> bool:
        is_new = candidate not in tried
        tried.add(candidate)
        return is_new and len(candidate) < len(text) and fails(candidate)

    before = ""
    while text != before:
        before = text
        for step in (without_statements(blocks=True), without_statements(blocks=False), simpler_expressions):
            position = 0
            while (candidates := step(text, position)) is not None:
                if smaller := next(filter(still_fails, candidates), None):
                    position = max(0, position - (text.count("\n") - smaller.count("\n")))
                    text = smaller
                else:
                    position += 1
    return text
