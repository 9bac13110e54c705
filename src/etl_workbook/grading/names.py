"""Read from a cell's text which names it defines, uses and may change. None of it is run."""

import ast
import functools
import re
import symtable
import warnings
from dataclasses import dataclass

from IPython.core.inputtransformer2 import TransformerManager

# A call that changes a module's settings, such as pd.set_option or logging.basicConfig.
SETTING = re.compile(r"\.\w*(set|config|seed|use\b|register|filter|add|append|insert|update|pop|chdir|disable)", re.I)
NAMED_IN_TEXT = re.compile(r"get_ipython\(|\b(eval|exec|globals|vars|locals|query)\(")


@dataclass(frozen=True)
class Names:
    defined: frozenset[str] = frozenset()
    used: frozenset[str] = frozenset()  # here, or later by a function that it defines
    steady: frozenset[str] = frozenset()  # defined as a module, function, class or constant, which a use leaves alone
    changed: frozenset[str] = frozenset()  # plainly: an attribute or item is set, or a setting is called for


@functools.lru_cache(maxsize=10_000)
def names_in(source: str) -> Names:
    try:
        with warnings.catch_warnings(action="ignore"):
            python = TransformerManager().transform_cell(source)
            tree, table = ast.parse(python), symtable.symtable(python, "cell", "exec")
            steady, changed = frozenset(_steady(tree)), frozenset(_changed(tree))
            is_sql = source.startswith("%%sql")
            used = re.findall(r"\w+", source) if NAMED_IN_TEXT.search(python) and not is_sql else _globals_used(table)
            used += [ast.unparse(node.target) for node in ast.walk(tree) if isinstance(node, ast.AugAssign)]
    except Exception:  # whatever is wrong with the cell, the kernel will report it
        return Names(used=frozenset(re.findall(r"\w+", source)))
    defined = {symbol.get_name() for symbol in table.get_symbols() if symbol.is_assigned() or symbol.is_imported()}
    defined |= set(re.findall(r"\A%%sql +(\w+)", source) + re.findall(r"\A%%sql.* --into +(\w+)", source))
    return Names(frozenset(defined), frozenset(used), steady, changed)


def _globals_used(table: symtable.SymbolTable) -> list[str]:
    is_function = table.get_type() == "function"
    own = [
        one.get_name() for one in table.get_symbols() if one.is_referenced() and (one.is_global() or not is_function)
    ]
    return own + [name for child in table.get_children() for name in _globals_used(child)]


def _steady(tree: ast.Module) -> list[str]:
    names = []
    for statement in tree.body:
        match statement:
            case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
                names += [alias.asname or alias.name.partition(".")[0] for alias in aliases]
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names.append(name)
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant() | ast.JoinedStr()):
                names.append(name)
    return names


def _changed(tree: ast.Module) -> list[str]:
    places = []
    for statement in tree.body:
        for node in () if isinstance(statement, ast.FunctionDef | ast.ClassDef) else ast.walk(statement):
            match node:
                case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                    places.append(ast.unparse(node))
                case ast.Expr(value=ast.Call(func=function)) if SETTING.search(ast.unparse(function)):
                    places.append(ast.unparse(function))
    return [re.split(r"\W", place)[0] for place in places]
