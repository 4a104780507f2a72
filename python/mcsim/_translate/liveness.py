"""Which of a function's variables may still be read, so that paths which meet need agree only on those."""

import ast

from .source import Definition

Names = frozenset[str]


def names_read(node: ast.AST) -> Names:
    return frozenset(
        each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)
    )


def names_written(node: ast.AST) -> Names:
    return frozenset(
        each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
    )


class Liveness:
    def __init__(self, definition: Definition) -> None:
        # By statement: what is live once it is over; and for a loop, at the start of each turn.
        self.after: dict[ast.stmt, Names] = {}
        self.at_head: dict[ast.stmt, Names] = {}
        inner = [each for each in ast.walk(definition) if isinstance(each, Definition) and each is not definition]
        # An inner function may read its variables at any time.
        self.captured: Names = frozenset().union(*map(names_read, inner))
        if isinstance(definition, ast.FunctionDef):
            self._before(definition.body, self.captured, None)

    def _before(self, body: list[ast.stmt], live: Names, loop: ast.stmt | None) -> Names:
        for statement in reversed(body):
            self.after[statement] = live
            live = self._before_one(statement, live, loop) | self.captured
        return live

    def _before_one(self, node: ast.stmt, live: Names, loop: ast.stmt | None) -> Names:
        match node:
            case ast.If():
                in_branches = self._before(node.body, live, loop) | self._before(node.orelse, live, loop)
                return names_read(node.test) | in_branches
            case ast.While():
                return self._before_loop(node, names_read(node.test), frozenset(), loop)
            case ast.For():
                return names_read(node.iter) | self._before_loop(
                    node, names_read(node.target), names_written(node.target), loop
                )
            case ast.Break() if loop is not None:
                return self.after[loop]
            case ast.Continue() if loop is not None:
                return self.at_head[loop]
            case ast.Return():
                return names_read(node)
            case ast.Assign():
                return live.difference(*map(names_written, node.targets)) | names_read(node)
            case ast.AugAssign():
                return live | names_read(node) | names_written(node.target)
        return live | names_read(node)

    def _before_loop(self, node: ast.While | ast.For, read: Names, written: Names, outer: ast.stmt | None) -> Names:
        head = read | self._before(node.orelse, self.after[node], outer)
        # The body is gone through at least once, since an outer loop may have added to what is live after it.
        self.at_head.pop(node, None)
        while head != self.at_head.get(node):
            self.at_head[node] = head
            head |= self._before(node.body, head, node) - written
        return head
