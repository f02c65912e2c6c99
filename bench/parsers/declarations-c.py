# Prints the definitions in the C and C++ files named on standard input, by libclang. The argument is the project's folder.
import sys
from clang.cindex import CursorKind as Kind, Index

SCOPES = {Kind.NAMESPACE, Kind.CLASS_DECL, Kind.STRUCT_DECL, Kind.CLASS_TEMPLATE}
OTHERS = {Kind.FUNCTION_DECL, Kind.CXX_METHOD, Kind.CONSTRUCTOR, Kind.DESTRUCTOR, Kind.FUNCTION_TEMPLATE, Kind.ENUM_DECL, Kind.TYPEDEF_DECL, Kind.FIELD_DECL}


def walk(path, lines, parent):
    for node in parent.get_children():
        if not node.location.file or node.location.file.name != path or node.kind not in SCOPES | OTHERS:
            continue
        name, at = node.spelling, node.location
        # What a macro declares is not in the text.
        is_written = name and lines[at.line - 1][at.column - 1 :].startswith(name.encode())
        if is_written and node.is_definition():
            print(path, name, node.extent.start.line, node.extent.end.line, sep="\t")
        if node.kind in SCOPES:
            walk(path, lines, node)


root = sys.argv[1]
for path in sys.stdin.read().splitlines():
    unit = Index.create().parse(path, [f"-I{root}", f"-I{root}/include", f"-I{root}/src", "-D_GNU_SOURCE", "-DLEVELDB_PLATFORM_POSIX"])
    if all(problem.severity < problem.Error for problem in unit.diagnostics):
        with open(path, "rb") as file:
            walk(path, file.read().split(b"\n"), unit.cursor)
