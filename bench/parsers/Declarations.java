// Prints the declarations of the Java files named on standard input, by javac's own parser.
import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import javax.tools.*;

public class Declarations {
  public static void main(String[] arguments) throws IOException {
    var compiler = ToolProvider.getSystemJavaCompiler();
    var paths = new BufferedReader(new InputStreamReader(System.in)).lines().toList();
    var files = compiler.getStandardFileManager(null, null, null).getJavaFileObjectsFromStrings(paths);
    var task = (JavacTask) compiler.getTask(null, null, problem -> {}, null, null, files);
    for (var unit : task.parse())
      for (var type : unit.getTypeDecls()) show(Trees.instance(task).getSourcePositions(), unit, type, null);
  }

  static void show(SourcePositions positions, CompilationUnitTree unit, Tree tree, Object owner) {
    Object name = null;
    if (tree instanceof ClassTree type) name = type.getSimpleName();
    if (tree instanceof VariableTree field) name = field.getName();
    if (tree instanceof MethodTree method) name = method.getReturnType() == null ? owner : method.getName();
    long end = positions.getEndPosition(unit, tree);
    if (name == null || end < 0) return;
    var lines = unit.getLineMap();
    long first = lines.getLineNumber(positions.getStartPosition(unit, tree));
    System.out.println(unit.getSourceFile().getName() + "\t" + name + "\t" + first + "\t" + lines.getLineNumber(end));
    if (tree instanceof ClassTree type) for (var member : type.getMembers()) show(positions, unit, member, name);
  }
}
