package joust.controller;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreeScanner;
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
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import joust.wire.Json;

/** Says where the methods of a source file stand, and which names they use. It only parses. */
final class Outline {
    private final List<String> classes = new ArrayList<>();
    private final List<Object> methods = new ArrayList<>();
    private final CompilationUnitTree unit;
    private final SourcePositions positions;

    private Outline(CompilationUnitTree unit, SourcePositions positions) {
        this.unit = unit;
        this.positions = positions;
    }

    static List<Map<String, Object>> of(Path suite) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        List<Map<String, Object>> outlines = new ArrayList<>();
        try (Stream<Path> tree = Files.walk(suite);
                StandardJavaFileManager files = javac.getStandardFileManager(ignored -> {}, Locale.ROOT, StandardCharsets.UTF_8)) {
            for (Path file : (Iterable<Path>) tree.filter(path -> path.toString().endsWith(".java") && Files.isRegularFile(path))::iterator) {
                JavacTask task = (JavacTask) javac.getTask(
                        null, files, ignored -> {}, Arrays.asList("-proc:none"), null, files.getJavaFileObjects(file.toFile()));
                for (CompilationUnitTree unit : task.parse()) {
                    Outline outline = new Outline(unit, Trees.instance(task).getSourcePositions());
                    outline.members(unit.getPackageName() == null ? "" : unit.getPackageName() + ".", unit.getTypeDecls());
                    outlines.add(Json.object(
                            "path", suite.relativize(file).toString(),
                            "classes", outline.classes,
                            "methods", outline.methods,
                            "uses", uses(unit)));
                }
            }
        }
        return outlines;
    }

    private void members(String prefix, List<? extends Tree> members) {
        for (Tree member : members) {
            if (member instanceof ClassTree) {
                String name = prefix + ((ClassTree) member).getSimpleName();
                classes.add(name);
                members(name + "$", ((ClassTree) member).getMembers());
            } else if (member instanceof MethodTree && prefix.endsWith("$")) {
                methods.add(Json.object(
                        "class", prefix.substring(0, prefix.length() - 1),
                        "name", ((MethodTree) member).getName().toString(),
                        "start", Math.max(0, positions.getStartPosition(unit, member)),
                        "end", Math.max(0, positions.getEndPosition(unit, member)),
                        "uses", uses(member)));
            }
        }
    }

    private static Set<String> uses(Tree tree) {
        Set<String> names = new TreeSet<>();
        new TreeScanner<Void, Void>() {
            @Override
            public Void visitIdentifier(IdentifierTree identifier, Void nothing) {
                names.add(identifier.getName().toString());
                return null;
            }

            @Override
            public Void visitMemberSelect(MemberSelectTree select, Void nothing) {
                names.add(select.getIdentifier().toString());
                return super.visitMemberSelect(select, nothing);
            }

            @Override
            public Void visitMemberReference(MemberReferenceTree reference, Void nothing) {
                names.add(reference.getName().toString());
                return super.visitMemberReference(reference, nothing);
            }
        }.scan(tree, null);
        return names;
    }
}
