"""Finds every write to a table in the source: in Python's strings, and in .sql files.

A table's name must be spelled out, or be a constant of its file. A function may also take the name
as a parameter. Then each call is the write, and must spell the name out. A partition may be named
as its table, an underscore and anything. Any other name is reported as COMPUTED.
"""

import ast
import re
import string
from dataclasses import dataclass
from pathlib import Path

import chalicelib

PACKAGE = Path(chalicelib.__file__).parent
COMPUTED = "(a computed name)"

# Within text, «name» stands for a value that only the running program knows.
_UNKNOWN = "«»"
_NAME = r"""(?: [\w."] | «\w*» | \{\w*\} | %(?:\(\w+\)|\d\$)?[sI] )+"""
_TARGET = rf"(?:only\s+)? (?P<names>{_NAME} | \Z)"
_STATEMENTS = [
    re.compile(pattern, re.IGNORECASE | re.VERBOSE)
    for pattern in (
        rf"\b(?:insert\s+into | merge\s+into | delete\s+from) (?:\s+|\Z) {_TARGET}",
        rf"\bupdate\s+ {_TARGET} (?:\s+(?:as\s+)?{_NAME})? \s+set\b",
        rf"\A\s*(?-i:update|UPDATE)\s+ {_TARGET} (?:\s+«\w*»)* \s*\Z",
        rf"\bcopy\s+ {_TARGET} \s*(?:\([^)]*\)|«\w*»)? \s*from\s+(?:stdin|program|['«%])",
        rf"\A\s*(?-i:copy|COPY)\s+ {_TARGET} \s*(?:\([^)]*\)|«\w*»)? \s*\Z",
        rf"\b(?:truncate(?:\s+table)? | drop\s+table(?:\s+if\s+exists)?)\s+ (?:only\s+)?"
        rf" (?P<names>{_NAME}(?:\s*,\s*{_NAME})* | \Z)",
    )
]


@dataclass(frozen=True, order=True)
class Write:
    table: str
    package: str
    place: str


def tables_of(db):
    """Whether each table is partitioned, by its name."""
    query = """select relname, relkind = 'p' from pg_class
        where relnamespace = 'public'::regnamespace and relkind in ('r', 'p') and not relispartition
    """
    return dict(db.execute(query).fetchall())


def find_writes(root, tables):
    found = []  # Of (path, line, name).
    for path in root.rglob("*.sql"):
        if path.parent.name != "migrations":
            text = re.sub(r"--.*", "", path.read_text("utf-8"))
            # A statement may be put together for EXECUTE.
            text = re.sub(r"'\s*\n\s*'", lambda gap: gap[0].strip("'"), text)
            text = re.sub(r"'\s*\|\|[^';]*'?", _UNKNOWN, text)
            found += [(path, 1 + text.count("\n", 0, at), name) for at, name in _targets(text)]
    modules = [_Module(path) for path in root.rglob("*.py")]
    found += _python_targets(modules)
    writes = set()
    for path, line, name in found:
        if table := _table_meant(name, tables):
            relative = path.relative_to(root)
            depth = 2 if relative.parts[0] == "platforms" and len(relative.parts) > 2 else 1
            writes.add(Write(table, "/".join(relative.parts[:depth]), f"{relative}:{line}"))
    return sorted(writes)


def _targets(text):
    for pattern in _STATEMENTS:
        for match in pattern.finditer(text):
            for name in match["names"].split(","):
                yield match.start(), name.strip()


def _table_meant(name, tables):
    """None for a name that is spelled out and no table's, such as a temporary table's."""
    name = name.replace('"', "").lower().removeprefix("public.")
    if name in tables:
        return name
    for table, partitioned in tables.items():
        if partitioned and name.startswith(f"{table}_"):
            return table
    return None if re.fullmatch(r"[\w.]+|pg_temp\..*", name) else COMPUTED


def _python_targets(modules):
    """Follow each name that is a parameter out to the callers of its function."""
    waiting = [
        (module, node, name)
        for module in modules
        for node in module.strings()
        for _, name in _targets(module.text_of(node))
    ]
    followed = set()
    while waiting:
        module, node, name = waiting.pop()
        function = module.function_around(node)
        parameter = name[1:-1] if re.fullmatch(r"«\w+»", name) else None
        if function is None or parameter not in _unchanged_parameters(function):
            yield module.path, node.lineno, name
        elif (function, parameter) not in followed:
            followed.add((function, parameter))
            calls = [
                (caller, use, caller.argument(use, function, parameter))
                for caller in modules
                if caller is module or not function.name.startswith("_")
                for use in caller.uses_of(function.name)
            ]
            waiting += calls or [(module, node, _UNKNOWN)]


def _unchanged_parameters(function):
    names = {argument.arg for argument in (*function.args.args, *function.args.kwonlyargs)}
    return names - set(_assigned(function))


def _assigned(scope):
    names = (node for node in ast.walk(scope) if isinstance(node, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def _last_name(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


class _Module:
    def __init__(self, path):
        self.path, self.tree = path, ast.parse(path.read_text("utf-8"))
        self.nodes = list(ast.walk(self.tree))
        self.parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}

    def strings(self):
        """Each whole expression that makes text, apart from docstrings."""
        for node in self.nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
                if isinstance(self.parents[node], ast.Expr):
                    continue
                while self._is_part_of_text(node):
                    node = self.parents[node]
                yield node

    def _is_part_of_text(self, node):
        match self.parents[node]:
            case ast.JoinedStr() | ast.BinOp(op=ast.Add()):
                return True
            case ast.Attribute(attr="format") as method:
                return isinstance(self.parents[method], ast.Call)
            case ast.Call(func=func):
                return node is func or _last_name(func) == "SQL"
        return False

    def text_of(self, node):
        match node:
            case ast.Constant(value=bytes() as value):
                return value.decode("latin-1")
            case ast.Constant(value=value):
                return str(value)
            case ast.JoinedStr(values=values):
                return "".join(map(self.text_of, values))
            case ast.FormattedValue(value=value):
                return self.text_of(value)
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                return self.text_of(left) + self.text_of(right)
            case ast.Call(func=func, args=[only]) if _last_name(func) in ("SQL", "Identifier"):
                return self.text_of(only)
            case ast.Call(func=ast.Attribute(attr="format", value=template)):
                return self._formatted(self.text_of(template), node)
            case ast.Name(id=name):
                value = self._only_value_of(node)
                return f"«{name}»" if value is None else self.text_of(value)
        return _UNKNOWN

    def _formatted(self, template, call):
        named = {keyword.arg: keyword.value for keyword in call.keywords}
        unnamed, text = iter(call.args), ""
        for literal, field, _, _ in string.Formatter().parse(template):
            text += literal
            if field is not None:
                text += self.text_of(named.get(field) if field else next(unnamed, None))
        return text

    def _only_value_of(self, name):
        """What a name holds, if it is assigned exactly once, in its function or in the module."""
        scope = self.function_around(name)
        if scope is not None:
            if any(node.arg == name.id for node in ast.walk(scope) if isinstance(node, ast.arg)):
                return None
            if name.id not in _assigned(scope):
                scope = None
        scope = scope or self.tree
        if _assigned(scope).count(name.id) == 1:
            for node in ast.walk(scope):
                if isinstance(node, ast.Assign) and _last_name(node.targets[0]) == name.id:
                    return node.value
        return None

    def function_around(self, node):
        while node is not None and not isinstance(node, ast.FunctionDef):
            node = self.parents.get(node)
        return node

    def uses_of(self, function):
        imports = (node for node in self.nodes if isinstance(node, ast.alias))
        names = {function, *(alias.asname for alias in imports if alias.name == function)} - {None}
        return [node for node in self.nodes if _last_name(node) in names]

    def argument(self, use, function, parameter):
        """The text passed for the parameter. It is unknown if the function is handed on instead."""
        call = self.parents[use]
        if not isinstance(call, ast.Call) or call.func is not use:
            return _UNKNOWN
        if any(isinstance(argument, ast.Starred) for argument in call.args):
            return _UNKNOWN
        names = [argument.arg for argument in function.args.args if argument.arg != "self"]
        given = dict(zip(names, call.args, strict=False))
        given |= {keyword.arg: keyword.value for keyword in call.keywords}
        # COPY's columns may come with the name.
        return re.split(r"[\s(]", self.text_of(given.get(parameter)))[0]
