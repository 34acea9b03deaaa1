package joust.compiler;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import joust.wire.Json;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;

/** Gives the source file of each class in a folder, and the classes that it names. It loads none of them. */
final class SourceDependencies {
    private SourceDependencies() {}

    /** By class name. A file that is no class file of its package, as a test's data may be, is left out. */
    static Map<String, Object> of(Path folder) throws IOException {
        Map<String, Object> classes = new TreeMap<>();
        try (Stream<Path> tree = Files.walk(folder)) {
            for (Path file : (Iterable<Path>) tree.filter(ClassFingerprints::isClassFile)::iterator) {
                Names names = new Names();
                ClassNode type = new ClassNode();
                try {
                    new ClassReader(Files.readAllBytes(file)).accept(new ClassRemapper(type, names), 0);
                } catch (RuntimeException unreadable) {
                    continue;
                }
                if (folder.resolve(type.name + ".class").equals(file)) {
                    classes.put(type.name.replace('/', '.'), Json.object("source", source(type), "uses", names.found));
                }
            }
        }
        return classes;
    }

    /** Its path from the root of the packages. */
    private static String source(ClassNode type) {
        String folder = type.name.substring(0, type.name.lastIndexOf('/') + 1);
        String simpleName = type.name.substring(folder.length());
        return folder + (type.sourceFile != null ? type.sourceFile : simpleName.replaceFirst("\\$.*", "") + ".java");
    }

    private static final class Names extends Remapper {
        final Set<String> found = new TreeSet<>();

        Names() {
            super(Opcodes.ASM9);
        }

        @Override
        public String map(String name) {
            found.add(name.replace('/', '.'));
            return name;
        }

        /** A text may name a class for {@code Class.forName}, or a method of one for JUnit. */
        @Override
        public Object mapValue(Object value) {
            if (value instanceof String && ((String) value).matches("[\\w$]+\\.[\\w$.]+(#.*)?")) {
                found.add(((String) value).split("#")[0]);
            }
            return super.mapValue(value);
        }
    }
}
