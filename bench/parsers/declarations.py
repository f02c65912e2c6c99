# Prints the declarations of the Python files named on standard input, by Python's own parser.
import ast
import sys


def walk(path, body):
    for node in body:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            first = min(each.lineno for each in [node, *node.decorator_list])
            print(path, node.name, first, node.end_lineno, sep="\t")
            walk(path, [each for each in node.body if isinstance(node, ast.ClassDef) or hasattr(each, "name")])
        elif isinstance(node, (ast.Assign, ast.AnnAssign)):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name):
                print(path, target.id, node.lineno, node.end_lineno, sep="\t")
        elif isinstance(node, (ast.If, ast.Try)):
            walk(path, node.body + node.orelse)


for path in sys.stdin.read().splitlines():
    try:
        with open(path, "rb") as file:
            walk(path, ast.parse(file.read()).body)
    except SyntaxError:
        pass
