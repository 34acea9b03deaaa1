package joust.compiler;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import joust.wire.Json;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.data.ExecutionDataStore;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;

/** Gives the visibility, kind and complexity of each class in a folder, for picking subjects. It loads none of them. */
final class ClassMetrics {
    private ClassMetrics() {}

    static List<Map<String, Object>> of(Path folder) throws IOException {
        List<Map<String, Object>> classes = new ArrayList<>();
        try (Stream<Path> tree = Files.walk(folder)) {
            Stream<Path> classFiles = tree.filter(path -> path.toString().endsWith(".class")).sorted();
            for (Path file : (Iterable<Path>) classFiles::iterator) {
                byte[] bytes = Files.readAllBytes(file);
                ClassNode type = new ClassNode();
                new ClassReader(bytes).accept(type, ClassReader.SKIP_CODE);
                // A multi-release jar has further copies elsewhere.
                if (folder.resolve(type.name + ".class").equals(file)) {
                    classes.add(Json.object(
                            "name", type.name.replace('/', '.'),
                            "public", (type.access & Opcodes.ACC_PUBLIC) != 0,
                            "concrete", (type.access & (Opcodes.ACC_ABSTRACT | Opcodes.ACC_INTERFACE)) == 0,
                            "nested", type.innerClasses.stream().anyMatch(inner -> inner.name.equals(type.name)),
                            "complexity", complexity(bytes, type.name)));
                }
            }
        }
        return classes;
    }

    /** The cyclomatic complexity of the most complex method, as JaCoCo counts it. */
    private static int complexity(byte[] bytes, String name) throws IOException {
        CoverageBuilder builder = new CoverageBuilder();
        new Analyzer(new ExecutionDataStore(), builder).analyzeClass(bytes, name);
        return builder.getClasses().stream().flatMap(type -> type.getMethods().stream())
                .mapToInt(method -> method.getComplexityCounter().getTotalCount()).max().orElse(0);
    }
}
