/** For each language: a file, a pattern that matches at `line`, a rewrite, and the file after it. */
export const SAMPLES = [
  ['typescript', 'a.ts', 'const é: string = old("😀", 2) // old(1)\n', 1, 'old($$$A)', 'fresh($$$A)', 'const é: string = fresh("😀", 2) // old(1)\n'],
  ['tsx', 'a.tsx', 'const a = (\n  <Old size={1} />\n)\n', 2, '<Old $$$P />', '<New $$$P />', 'const a = (\n  <New size={1} />\n)\n'],
  ['javascript', 'a.js', 'let a\nvar b = 1;\n', 2, 'var $A = $B;', 'let $A = $B;', 'let a\nlet b = 1;\n'],
  ['python', 'a.py', 'def f(x):\n    print("$5", x)\n', 2, 'print("$5", $A)', 'log($A)', 'def f(x):\n    log(x)\n'],
  ['go', 'a.go', 'package a\n\nfunc f() {\n\tfmt.Println(x)\n}\n', 4, 'fmt.Println($A)', 'log.Print($A)', 'package a\n\nfunc f() {\n\tlog.Print(x)\n}\n'],
  ['rust', 'a.rs', 'fn f() {\n    let a = b.unwrap();\n}\n', 2, '$A.unwrap()', '$A?', 'fn f() {\n    let a = b?;\n}\n'],
  ['java', 'A.java', 'class A {\n  boolean f() { return a.equals(b); }\n}\n', 2, '$A.equals($B)', 'same($A, $B)', 'class A {\n  boolean f() { return same(a, b); }\n}\n'],
  ['c', 'a.c', 'void f(void) {\n  free(_P);\n}\n', 2, 'free($A)', 'release($A)', 'void f(void) {\n  release(_P);\n}\n'],
  ['cpp', 'a.cpp', 'void f() {\n  g(std::move(a));\n}\n', 2, 'std::move($A)', '$A', 'void f() {\n  g(a);\n}\n'],
  ['csharp', 'A.cs', 'class A {\n  void F() { Console.WriteLine(x); }\n}\n', 2, 'Console.WriteLine($A)', 'Log($A)', 'class A {\n  void F() { Log(x); }\n}\n'],
  ['html', 'a.html', '<p>\n<b>Grüße</b>\n</p>\n', 2, '<b>$A</b>', '<strong>$A</strong>', '<p>\n<strong>Grüße</strong>\n</p>\n'],
  ['css', 'a.css', 'a {\n  color: red;\n  top: 0;\n}\n', 2, 'color: $C', 'fill: $C', 'a {\n  fill: red;\n  top: 0;\n}\n'],
  ['json', 'a.json', '{\n  "port": -1,\n  "b": 2\n}\n', 2, '"port": $V', '"ports": [$V]', '{\n  "ports": [-1],\n  "b": 2\n}\n'],
  ['yaml', 'a.yaml', 'job:\n  image: node\n  b: 2\n', 2, 'image: $A', 'container: $A', 'job:\n  container: node\n  b: 2\n'],
].map(([language, name, before, line, pattern, rewrite, after]) => ({ language, name, before, line, pattern, rewrite, after }))
