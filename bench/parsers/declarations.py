# Prints the declarations of the Python files named on standard input, by Python's own parser.
import ast
import sys


def first_line(node):
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])


def walk(path, nodes):
    for node, below in zip(nodes, [*nodes[1:], None]):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            top = node.body[0]
            starts_line = not lines[top.lineno - 1][: top.col_offset].strip()
            body = [first_line(top), node.end_lineno] if starts_line else []
            print(path, node.name, first_line(node), node.end_lineno, *body, sep="\t")
            walk(path, [each for each in node.body if isinstance(node, ast.ClassDef) or hasattr(each, "name")])
        elif isinstance(node, (ast.Assign, ast.AnnAssign)):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name):
                is_text = isinstance(below, ast.Expr) and isinstance(getattr(below.value, "value", None), str)
                last = below if is_text and below.lineno == node.end_lineno + 1 else node
                print(path, target.id, node.lineno, last.end_lineno, sep="\t")
        elif isinstance(node, (ast.If, ast.Try)):
            walk(path, node.body + node.orelse)


for path in sys.stdin.read().splitlines():
    try:
        with open(path, "rb") as file:
            text = file.read()
        lines = text.splitlines()
        walk(path, ast.parse(text).body)
    except SyntaxError:
        pass
