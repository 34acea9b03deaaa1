package joust.compiler;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaFileObject;
import joust.javac.Javac;
import joust.wire.Json;

/**
 * Lists the classes and methods of each source file, with their positions and the names that they use. It only parses,
 * so the files need not compile. A position counts the bytes of the file's text in UTF-8.
 */
final class SourceOutline {
    private static final List<String> TEST_ANNOTATIONS = Arrays.asList(
            "Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory", "EvoSuiteTest");
    private static final List<String> NON_TEST_ANNOTATIONS =
            Arrays.asList("Override", "SuppressWarnings", "Deprecated", "SafeVarargs");

    private final List<Object> classes = new ArrayList<>();
    private final List<Object> methods = new ArrayList<>();
    private final NameCollector outsideMethods = new NameCollector();
    private final CompilationUnitTree unit;
    private final SourcePositions positions;
    /** For each of javac's positions, which count UTF-16 units. */
    private final int[] byteOffsets;

    private SourceOutline(CompilationUnitTree unit, SourcePositions positions, String text) {
        this.unit = unit;
        this.positions = positions;
        byteOffsets = new int[text.length() + 1];
        for (int index = 0; index < text.length(); index++) {
            char next = text.charAt(index);
            int bytes = next < 0x80 ? 1 : next < 0x800 || Character.isSurrogate(next) ? 2 : 3;
            byteOffsets[index + 1] = byteOffsets[index] + bytes;
        }
    }

    static List<Map<String, Object>> of(Path suite) throws IOException {
        List<Map<String, Object>> outlines = new ArrayList<>();
        try (Stream<Path> tree = Files.walk(suite); Javac javac = Javac.forParsing()) {
            Stream<Path> sources = tree.filter(path -> path.toString().endsWith(".java") && Files.isRegularFile(path));
            for (Path file : (Iterable<Path>) sources::iterator) {
                JavaFileObject source = javac.files.getJavaFileObjects(file.toFile()).iterator().next();
                // Before parsing, since the scanner of some JDKs writes its end mark into the cached text.
                String text = source.getCharContent(false).toString();
                JavacTask task = javac.task(ignored -> {}, Collections.singletonList(source));
                for (CompilationUnitTree unit : task.parse()) {
                    SourceOutline outline = new SourceOutline(unit, Trees.instance(task).getSourcePositions(), text);
                    String prefix = unit.getPackageName() == null ? "" : unit.getPackageName() + ".";
                    outline.addMembers(prefix, unit.getTypeDecls(), true);
                    outlines.add(Json.object(
                            "path", suite.relativize(file).toString(),
                            "text", text,
                            "classes", outline.classes,
                            "methods", outline.methods,
                            "uses", NameCollector.in(unit).mentioned,
                            "calls", outline.outsideMethods.calls));
                }
            }
        }
        return outlines;
    }

    /** @param testsRun false if any class around the members is idle */
    private void addMembers(String prefix, List<? extends Tree> members, boolean testsRun) {
        for (Tree member : members) {
            int start = byteOffset(positions.getStartPosition(unit, member));
            int end = byteOffset(positions.getEndPosition(unit, member));
            if (member instanceof ClassTree) {
                ClassTree type = (ClassTree) member;
                String name = prefix + type.getSimpleName();
                NameCollector parents = NameCollector.in(type.getExtendsClause());
                parents.scan(type.getImplementsClause(), null);
                classes.add(Json.object("name", name, "start", start, "end", end, "parents", parents.mentioned));
                addMembers(name + "$", type.getMembers(), testsRun && !isIdle(type));
            } else if (member instanceof MethodTree && prefix.endsWith("$")) {
                MethodTree method = (MethodTree) member;
                NameCollector names = NameCollector.in(method);
                methods.add(Json.object(
                        "class", prefix.substring(0, prefix.length() - 1),
                        "name", method.getName().toString(),
                        "parameters", method.getParameters().size(),
                        "may_be_test", mayBeTest(method),
                        "is_test", testsRun && mayBeTest(method) && isTest(method),
                        "start", start,
                        "end", end,
                        "uses", names.mentioned,
                        "calls", names.calls));
            } else {
                outsideMethods.scan(member, null);
            }
        }
    }

    /** In a file with syntax errors, a position may be missing or lie past the end. */
    private int byteOffset(long position) {
        return byteOffsets[(int) Math.max(0, Math.min(position, byteOffsets.length - 1))];
    }

    /** Whether its tests do not run as they are written. */
    private static boolean isIdle(ClassTree type) {
        ModifiersTree modifiers = type.getModifiers();
        return type.getKind() == Tree.Kind.CLASS
                ? modifiers.getFlags().contains(Modifier.ABSTRACT) || DeclaredTests.isIgnored(modifiers)
                : type.getKind() == Tree.Kind.INTERFACE || type.getKind() == Tree.Kind.ANNOTATION_TYPE;
    }

    private static boolean isTest(MethodTree method) {
        ModifiersTree modifiers = method.getModifiers();
        boolean junit3 = method.getName().toString().startsWith("test") && method.getParameters().isEmpty()
                && modifiers.getFlags().contains(Modifier.PUBLIC) && modifiers.getAnnotations().isEmpty();
        boolean annotated = TEST_ANNOTATIONS.stream().anyMatch(name -> DeclaredTests.hasAnnotation(modifiers, name));
        return junit3 || annotated && !DeclaredTests.isIgnored(modifiers);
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
