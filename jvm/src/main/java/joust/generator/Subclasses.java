package joust.generator;

import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;

/** Finds the project's subclasses of an abstract class, through which alone a test can reach its instance methods. */
final class Subclasses {
    private Subclasses() {}

    /** By name. There are none for a class that is not abstract. */
    static List<Class<?>> of(Class<?> target, Path classes) throws IOException {
        List<Class<?>> found = new ArrayList<>();
        if (!Modifier.isAbstract(target.getModifiers())) {
            return found;
        }
        Map<String, String> parents = parents(classes);
        String wanted = target.getName().replace('.', '/');
        for (String name : parents.keySet()) {
            String ancestor = parents.get(name);
            while (ancestor != null && !ancestor.equals(wanted)) {
                ancestor = parents.get(ancestor);
            }
            try {
                if (ancestor != null) {
                    found.add(Class.forName(name.replace('/', '.'), false, target.getClassLoader()));
                }
            } catch (ClassNotFoundException | LinkageError missingDependency) {
                // The others may do.
            }
        }
        return found;
    }

    private static Map<String, String> parents(Path classes) throws IOException {
        Map<String, String> parents = new TreeMap<>();
        try (Stream<Path> files = Files.walk(classes)) {
            for (Path file : files.filter(each -> each.toString().endsWith(".class")).collect(Collectors.toList())) {
                try {
                    ClassReader header = new ClassReader(Files.readAllBytes(file));
                    parents.put(header.getClassName(), header.getSuperName());
                } catch (IllegalArgumentException | IndexOutOfBoundsException noClass) {
                    // A resource may have such a name.
                }
            }
        }
        return parents;
    }
}
