"""Small ways to damage Python, and the SQL in its strings."""

import ast
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from etl_workbook.publishing.mutants import sql, synonyms
from etl_workbook.publishing.mutants.edits import Edit

MOST_ROUNDS = 100  # of a loop that should go on until its work is done
MOST_ITEMS = 5  # of a loop over an argument
STRING = re.compile(r"""#[^\n]*|(\"\"\"|'''|"|')((?:\\.|(?!\1).)*)\1""", re.DOTALL)
Placed = ast.expr | ast.stmt | ast.keyword


def edits(code: str) -> Iterator[Edit]:
    damage = Damage(code)
    return damage.within(damage.tree)


class Damage:
    def __init__(self, code: str) -> None:
        self.code, self.tree, self.lines = code, ast.parse(code), code.split("\n")
        self.starts = [0, *itertools.accumulate(len(line) + 1 for line in self.lines)]
        nodes = list(ast.walk(self.tree))
        self.arguments = {node.arg for node in nodes if isinstance(node, ast.arg)}
        stored = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
        self.variables = [node.value for node in self.tree.body if isinstance(node, ast.Assign)]
        self.times_set = Counter([*stored, *self.arguments])

    def within(self, node: ast.AST) -> Iterator[Edit]:
        yield from self.statement(node)
        yield from self.loop(node)
        yield from self.operator(node)
        yield from self.value(node)
        if isinstance(node, ast.Call):
            yield from self.call(node)
        for child in _parts_that_matter(node):
            yield from self.within(child)

    def statement(self, node: ast.AST) -> Iterator[Edit]:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)]) if self.times_set[name] == 1:
                pass  # without it there is only a NameError, which any check sees
            case ast.Expr(value=ast.Constant()) | ast.Return(value=None | ast.Constant(value=None)):
                pass
            case ast.Expr(value=ast.Call(func=ast.Name(id="print"))):
                pass
            case ast.Expr() | ast.Assign() | ast.AugAssign() | ast.Raise() | ast.Assert() | ast.Delete():
                yield self.put(node, "pass")
            case ast.Break():
                yield self.put(node, "continue")
            case ast.Continue():
                yield from (self.put(node, "break"), self.put(node, "pass"))
            case ast.If(test=test) | ast.IfExp(test=test) if "__name__" not in self.text(test):
                yield from (self.put(test, "False"), self.put(test, "True"))
            case ast.comprehension(ifs=tests):
                yield from (self.put(test, "True") for test in tests)
            case ast.ExceptHandler(type=ast.expr() as caught) if self.text(caught) != "Exception":
                yield self.put(caught, "Exception")
            case ast.FunctionDef(decorator_list=decorators):
                for one in decorators:
                    if self.text(one) != "classmethod":  # Pydantic adds it where it is missing
                        yield Edit(self.span(one)[0] - 1, self.span(one)[1])

    def loop(self, node: ast.AST) -> Iterator[Edit]:
        capped = f"range({MOST_ROUNDS})"
        match node:
            case ast.While(test=ast.Constant() as test):
                yield Edit(self.span(node)[0], self.span(test)[1], f"for _ in {capped}")
            case ast.While(test=test, body=[first, *_]):
                header = f"for _ in {capped}:\n{' ' * first.col_offset}if not ({self.text(test)}): break"
                yield Edit(self.span(node)[0], self.code.index(":", self.span(test)[1]) + 1, header)
            case ast.For(iter=items) | ast.comprehension(iter=items):
                if _is_endless(items):
                    yield self.put(items, f"(n for n, _ in zip({self.text(items)}, {capped}))")
                source = items.args[0] if isinstance(items, ast.Call) and _name(items) == "enumerate" else items
                if isinstance(source, ast.Name) and source.id in self.arguments:
                    yield self.put(source, f"list({source.id})[:{MOST_ITEMS}]")

    def operator(self, node: ast.AST) -> Iterator[Edit]:
        match node:
            case ast.BinOp(left=left, op=operator, right=right):
                yield from self.between(left, operator, right)
                if isinstance(operator, ast.BitAnd | ast.BitOr | ast.Add | ast.Sub):
                    yield self.put(node, self.operand(left))
            case ast.AugAssign(target=left, op=operator, value=right):
                yield Edit(self.span(left)[1], self.code.index("=", self.span(left)[1]), " ")
            case ast.Compare(left=first, ops=operators, comparators=others):
                for left, comparison, right in zip([first, *others], operators, others, strict=False):
                    yield from self.between(left, comparison, right)
            case ast.BoolOp(op=joint, values=values):
                yield from self.between(values[0], joint, values[1])
                for dropped in values:
                    kept = [self.operand(value) for value in values if value is not dropped]
                    yield self.put(node, (" and " if isinstance(joint, ast.And) else " or ").join(kept))
            case ast.UnaryOp(op=ast.Not() | ast.Invert() | ast.USub() as sign):
                start = self.span(node)[0]
                yield Edit(start, start + (len("not") if isinstance(sign, ast.Not) else 1))

    def value(self, node: ast.AST) -> Iterator[Edit]:
        match node:
            case ast.Constant(value=bool(truth)):
                yield self.put(node, str(not truth))
            case ast.Constant(value=int(number)) if number >= 1000 and number % 100 == 0:
                yield self.put(node, str(number // 10))
            case ast.Constant(value=int(number)):
                yield from (self.put(node, str(number + step)) for step in ((1, -1) if number else (1,)))
            case ast.Constant(value=float(number)):
                yield self.put(node, f"{number * 1.1 or 1.0:g}")
            case ast.Constant(value=str()) | ast.JoinedStr():
                yield from self.string(node)
            case ast.Attribute(attr=name):
                end = self.span(node)[1]
                yield from (Edit(end - len(name), end, other) for other in synonyms.ATTRIBUTES.get(name, []))
            case ast.List(elts=items, ctx=ast.Load()) | ast.Set(elts=items) if len(items) > 1:
                yield from self.without_each(items)
            case ast.Compare(comparators=[ast.Tuple(elts=items)]) | ast.ExceptHandler(type=ast.Tuple(elts=items)):
                yield from self.without_each(items if len(items) > 1 else [])
            case ast.Dict(keys=keys, values=values) if len(keys) > 1:
                for key, value in zip(keys, values, strict=True):
                    if key:
                        yield self.cut(self.span(key)[0], self.span(value)[1])

    def string(self, node: ast.Constant | ast.JoinedStr) -> Iterator[Edit]:
        start, source = self.span(node)[0], self.text(node)
        inside = " " * len(source)  # the literal, with its quotes and escapes blanked out
        for piece in STRING.finditer(source):
            if piece[2]:
                inside = Edit(*piece.span(2), re.sub(r"\\.", "  ", piece[2], flags=re.DOTALL)).applied_to(inside)
        if sql.is_sql(inside):
            yield from (Edit(start + edit.start, start + edit.end, edit.new) for edit in sql.edits(inside))
        elif re.fullmatch(r"\s*([\d*/,-]+ ){4}[\d*/,-]+\s*", inside):  # a cron schedule
            for number in re.finditer(r"\d+", inside):
                yield Edit(start + number.start(), start + number.end(), str(int(number[0]) + 1))
        elif "\n" in inside and node in self.variables:  # a file's text
            for line in re.finditer(r"^ *([^\s#].*?) *$", inside, re.MULTILINE):
                yield Edit(start + line.start(1), start + line.end(1))
        elif isinstance(node, ast.Constant):
            yield from (self.put(node, f'"{word}"') for word in synonyms.WORDS.get(str(node.value), []))

    def call(self, node: ast.Call) -> Iterator[Edit]:
        name = _name(node)
        if name in synonyms.MESSAGES or _is_endless(node):
            return
        optional = node.args[1:][-1:] if name in synonyms.LAST_ARGUMENT_OPTIONAL else []
        yield from self.without_each([*optional, *node.keywords])
        for keyword in node.keywords:
            start, old = self.span(keyword)[0], keyword.arg or ""
            yield from (Edit(start, start + len(old), new) for new in synonyms.KEYWORDS.get(old, []))
        match node:
            case ast.Call(func=ast.Name(id="min" | "max"), args=[_, _, *_]):
                yield from (self.put(node, self.operand(argument)) for argument in node.args)
            case ast.Call(func=ast.Name(), args=[first, *_]) if name in synonyms.OPTIONAL_FUNCTIONS:
                yield self.put(node, self.operand(first))
            case (
                ast.Call(func=ast.Attribute(value=ast.Attribute(attr="str" | "dt", value=owner)))
                | ast.Call(func=ast.Attribute(value=owner))
            ) if name in synonyms.OPTIONAL_METHODS:
                yield Edit(self.code.index(".", self.span(owner)[1]), self.span(node)[1])
            case ast.Call(func=ast.Attribute(attr="total_seconds" | "get" as method, value=owner)):
                subscript = f"[{self.text(node.args[0])}]" if method == "get" and node.args else ".seconds"
                if method != "get" or not re.search("requests|session|Variable", self.text(owner)):
                    yield Edit(self.code.index(".", self.span(owner)[1]), self.span(node)[1], subscript)
        if isinstance(node.func, ast.Name) and node.args and not (name == "int" and _is_text(node.args[0])):
            yield from (self.put(node.func, other) for other in synonyms.FUNCTIONS.get(name, []))

    def between(self, left: ast.expr, operator: ast.AST, right: ast.expr) -> Iterator[Edit]:
        found = re.compile(r"#.*|([^\s()\\#]+(?: (?:in|not)\b)?)").finditer(self.code, self.span(left)[1])
        start, end = next(one for one in found if one[1]).span()
        for new in synonyms.OPERATORS.get(type(operator), []):
            yield Edit(start, min(end, self.span(right)[0]), new)

    def without_each(self, dropped: Sequence[Placed]) -> Iterator[Edit]:
        return (self.cut(*self.span(item)) for item in dropped)

    def cut(self, start: int, end: int) -> Edit:
        """An item, with the comma after it."""
        comma = re.compile(r"\s*, ?").match(self.code, end)
        return Edit(start, comma.end() if comma else end)

    def put(self, node: Placed, new: str) -> Edit:
        return Edit(*self.span(node), new)

    def operand(self, node: ast.expr) -> str:
        is_whole = isinstance(node, ast.Name | ast.Constant | ast.Call | ast.Subscript | ast.Attribute)
        return self.text(node) if is_whole else f"({self.text(node)})"

    def text(self, node: Placed) -> str:
        return self.code[slice(*self.span(node))]

    def span(self, node: Placed) -> tuple[int, int]:
        return self.place(node.lineno, node.col_offset), self.place(node.end_lineno or 0, node.end_col_offset or 0)

    def place(self, line: int, column: int) -> int:
        """`ast` counts columns in bytes."""
        return self.starts[line - 1] + len(self.lines[line - 1].encode()[:column].decode())


def _parts_that_matter(node: ast.AST) -> list[ast.AST]:
    """Not docstrings, messages, a function's type hints, or numbers that only need to be large."""
    match node:
        case ast.Expr(value=ast.Constant()) | ast.JoinedStr() | ast.Raise() | ast.arg():
            return []
        case ast.While(test=ast.Constant()):
            return list(node.body)
        case ast.Assert(test=test):
            return [test]
        case ast.FunctionDef():
            return [node.args, *node.decorator_list, *node.body]
        case ast.keyword(arg=name) if name in synonyms.FREE_VALUES:
            return []
        case ast.Call() if _name(node) in synonyms.MESSAGES:
            return [node.func]
        case ast.Call() if _is_endless(node):
            return list(node.args[: 1 if _name(node) == "count" else len(node.args) > 1])
    return list(ast.iter_child_nodes(node))


def _is_endless(node: ast.expr) -> bool:
    """`itertools.count()`, or a `range` whose end is only there for safety."""
    match node:
        case ast.Call(func=ast.Name(id="range"), args=[ast.Constant(int(end))] | [_, ast.Constant(int(end))]):
            return end > MOST_ROUNDS + 1
        case ast.Call(func=function):
            return ast.unparse(function) in ("count", "itertools.count")
    return False


def _is_text(node: ast.expr) -> bool:
    """Unless it is arithmetic, what `int` is given is most often text, which `round` merely refuses."""
    return not isinstance(node, ast.BinOp)


def _name(call: ast.Call) -> str:
    return getattr(call.func, "id", "") or getattr(call.func, "attr", "")
