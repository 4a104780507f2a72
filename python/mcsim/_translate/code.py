"""C++ statements as a tree, whose earlier places can still take lines. Nothing that the user typed is in them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass
class Declaration:
    type: str
    name: str
    value: str
    constant: bool


@dataclass(eq=False)
class Block:
    """With an `opening` it is a scope in braces. Without, it is a place in the scope around it."""

    opening: str | None = None
    closing: str = "}"
    items: list["str | Declaration | Block"] = field(default_factory=list)

    def add_block(self, opening: str | None = None) -> "Block":
        self.items.append(block := Block(opening))
        return block


Scopes = tuple[Block, ...]


def _walk(block: Block, scopes: Scopes) -> Iterator[tuple[Scopes, str | Declaration]]:
    for item in block.items:
        if not isinstance(item, Block):
            yield scopes, item
        elif item.opening is None:
            yield from _walk(item, scopes)
        else:
            yield scopes, f"{item.opening} {{".lstrip()
            yield from _walk(item, (*scopes, item))
            yield scopes, item.closing


def render(body: Block, indent: int) -> str:
    """A Python variable outlives its block. So one that is used outside its scope is declared at the top."""
    lines = list(_walk(body, ()))
    declared = {line.name: (scopes, line) for scopes, line in lines if isinstance(line, Declaration)}
    hoisted: dict[str, Declaration] = {}
    for scopes, line in lines:
        for name in re.findall(r"\bv\d+\b", line.value if isinstance(line, Declaration) else line):
            if name in declared and scopes[: len(declared[name][0])] != declared[name][0]:
                hoisted[name] = declared[name][1]

    def text(line: str | Declaration) -> str:
        if isinstance(line, str):
            return line
        lead = "" if line.name in hoisted else f"{'const ' if line.constant else ''}{line.type} "
        return f"{lead}{line.name} = {line.value};"

    top = [(0, f"{each.type} {name}{{}};") for name, each in hoisted.items()]
    rows = top + [(len(scopes), text(line)) for scopes, line in lines]
    return "".join(f"{'  ' * (indent + depth)}{row}\n" for depth, row in rows)
