package joust.mutator;

import java.util.function.Function;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InnerClassNode;

/** Tells a nested class from a top-level one that has a dollar sign in its name. */
final class Nesting {
    private Nesting() {}

    /**
     * Whether {@code type} is {@code outer}, or is nested in it at any depth.
     *
     * @param classFiles gives the class file for an internal name that begins with {@code outer} and a dollar sign
     */
    static boolean liesIn(String type, String outer, Function<String, byte[]> classFiles) {
        if (!type.startsWith(outer + "$")) {
            return type.equals(outer);
        }
        ClassNode node = new ClassNode();
        new ClassReader(classFiles.apply(type)).accept(node, ClassReader.SKIP_CODE);
        for (InnerClassNode inner : node.innerClasses) {
            if (inner.name.equals(type)) {
                String around = inner.outerName != null ? inner.outerName : node.outerClass;
                // Before Java 5, the class file of a local class did not name the class around it.
                return around == null || around.length() < type.length() && liesIn(around, outer, classFiles);
            }
        }
        return false;
    }
}
