package joust.compiler;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import joust.wire.Json;

/**
 * Lists the classes and methods of each source file, with their positions and the names that they use. It only parses,
 * so the files need not compile.
 */
final class SourceOutline {
    private static final List<String> NON_TEST_ANNOTATIONS =
            Arrays.asList("Override", "SuppressWarnings", "Deprecated", "SafeVarargs");

    private final List<Object> classes = new ArrayList<>();
    private final List<Object> methods = new ArrayList<>();
    private final NameCollector outsideMethods = new NameCollector();
    private final CompilationUnitTree unit;
    private final SourcePositions positions;

    private SourceOutline(CompilationUnitTree unit, SourcePositions positions) {
        this.unit = unit;
        this.positions = positions;
    }

    static List<Map<String, Object>> of(Path suite) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        List<Map<String, Object>> outlines = new ArrayList<>();
        try (Stream<Path> tree = Files.walk(suite);
                StandardJavaFileManager files =
                        javac.getStandardFileManager(ignored -> {}, Locale.ROOT, StandardCharsets.UTF_8)) {
            Stream<Path> sources = tree.filter(path -> path.toString().endsWith(".java") && Files.isRegularFile(path));
            for (Path file : (Iterable<Path>) sources::iterator) {
                JavacTask task = (JavacTask) javac.getTask(
                        null, files, ignored -> {}, Arrays.asList("-proc:none"), null,
                        files.getJavaFileObjects(file.toFile()));
                for (CompilationUnitTree unit : task.parse()) {
                    SourceOutline outline = new SourceOutline(unit, Trees.instance(task).getSourcePositions());
                    outline.addMembers(
                            unit.getPackageName() == null ? "" : unit.getPackageName() + ".", unit.getTypeDecls());
                    outlines.add(Json.object(
                            "path", suite.relativize(file).toString(),
                            "classes", outline.classes,
                            "methods", outline.methods,
                            "uses", NameCollector.in(unit).mentioned,
                            "calls", outline.outsideMethods.calls));
                }
            }
        }
        return outlines;
    }

    private void addMembers(String prefix, List<? extends Tree> members) {
        for (Tree member : members) {
            long start = Math.max(0, positions.getStartPosition(unit, member));
            long end = Math.max(0, positions.getEndPosition(unit, member));
            if (member instanceof ClassTree) {
                ClassTree type = (ClassTree) member;
                String name = prefix + type.getSimpleName();
                NameCollector parents = NameCollector.in(type.getExtendsClause());
                parents.scan(type.getImplementsClause(), null);
                classes.add(Json.object("name", name, "start", start, "end", end, "parents", parents.mentioned));
                addMembers(name + "$", type.getMembers());
            } else if (member instanceof MethodTree && prefix.endsWith("$")) {
                MethodTree method = (MethodTree) member;
                NameCollector names = NameCollector.in(method);
                methods.add(Json.object(
                        "class", prefix.substring(0, prefix.length() - 1),
                        "name", method.getName().toString(),
                        "parameters", method.getParameters().size(),
                        "may_be_test", mayBeTest(method),
                        "start", start,
                        "end", end,
                        "uses", names.mentioned,
                        "calls", names.calls));
            } else {
                outsideMethods.scan(member, null);
            }
        }
    }

    /**
     * Tells a test from a helper of the same name. An unknown annotation counts, since JUnit 5 lets it stand for @Test.
     */
    private static boolean mayBeTest(MethodTree method) {
        boolean annotated = method.getModifiers().getAnnotations().stream()
                .anyMatch(annotation -> !NON_TEST_ANNOTATIONS.contains(annotation.getAnnotationType().toString()));
        boolean plain = method.getParameters().isEmpty() && String.valueOf(method.getReturnType()).equals("void");
        return !method.getModifiers().getFlags().contains(Modifier.STATIC) && (annotated || plain);
    }
}
