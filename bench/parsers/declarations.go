// Prints the declarations of the Go files named on standard input, by Go's own parser.
package main

import (
	"bufio"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
)

func main() {
	for paths := bufio.NewScanner(os.Stdin); paths.Scan(); {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, paths.Text(), nil, parser.ParseComments)
		if err != nil {
			continue
		}
		show := func(name *ast.Ident, doc *ast.CommentGroup, node ast.Node) {
			start := node.Pos()
			if doc != nil {
				start = doc.Pos()
			}
			line := func(at token.Pos) int { return files.PositionFor(at, false).Line }
			fmt.Printf("%s\t%s\t%d\t%d", paths.Text(), name.Name, line(start), line(node.End()))
			if function, ok := node.(*ast.FuncDecl); ok && function.Body != nil && len(function.Body.List) > 0 {
				body := function.Body
				first, last := line(body.List[0].Pos()), line(body.List[len(body.List)-1].End())
				if first > line(body.Lbrace) && last < line(body.Rbrace) {
					fmt.Printf("\t%d\t%d", first, last)
				}
			}
			fmt.Println()
		}
		showFields := func(fields *ast.FieldList) {
			for _, field := range fields.List {
				if len(field.Names) > 0 {
					show(field.Names[0], field.Doc, field)
				}
			}
		}
		for _, declaration := range file.Decls {
			switch node := declaration.(type) {
			case *ast.FuncDecl:
				show(node.Name, node.Doc, node)
			case *ast.GenDecl:
				showSpec := func(name *ast.Ident, doc *ast.CommentGroup, spec ast.Spec) {
					if len(node.Specs) == 1 {
						show(name, node.Doc, node)
					} else {
						show(name, doc, spec)
					}
				}
				for _, each := range node.Specs {
					switch spec := each.(type) {
					case *ast.ValueSpec:
						showSpec(spec.Names[0], spec.Doc, spec)
					case *ast.TypeSpec:
						showSpec(spec.Name, spec.Doc, spec)
						switch inner := spec.Type.(type) {
						case *ast.StructType:
							showFields(inner.Fields)
						case *ast.InterfaceType:
							showFields(inner.Methods)
						}
					}
				}
			}
		}
	}
}
