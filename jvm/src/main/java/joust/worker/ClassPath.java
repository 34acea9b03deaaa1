package joust.worker;

import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.util.HashMap;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;

/** The class files of the subject, the tests and the tool. */
final class ClassPath {
    final URL[] urls;
    private final URLClassLoader finder;
    private final Map<String, ClassNode> outlines = new HashMap<>();

    ClassPath(String path) throws IOException {
        String[] entries = path.split(File.pathSeparator);
        urls = new URL[entries.length];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = new File(entries[i]).toURI().toURL();
        }
        finder = new URLClassLoader(urls, null);
    }

    /** JUnit comes before all else on the class path, and gets no hooks. */
    static boolean isJUnit(String type) {
        return type.startsWith("org/junit/") || type.startsWith("junit/") || type.startsWith("org/hamcrest/");
    }

    byte[] bytes(String type) {
        URL url = finder.findResource(type + ".class");
        if (url == null) {
            return null;
        }
        try {
            URLConnection connection = url.openConnection();
            try (DataInputStream in = new DataInputStream(connection.getInputStream())) {
                byte[] bytes = new byte[connection.getContentLength()];
                in.readFully(bytes);
                return bytes;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A class without its code, or null if it is not on this path. */
    synchronized ClassNode outline(String type) {
        if (!outlines.containsKey(type)) {
            byte[] bytes = type.startsWith("java/") || type.startsWith("[") || isJUnit(type) ? null : bytes(type);
            ClassNode outline = bytes == null ? null : new ClassNode();
            if (outline != null) {
                new ClassReader(bytes).accept(outline, ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG);
            }
            outlines.put(type, outline);
        }
        return outlines.get(type);
    }

    /** The class on this path that declares a field which is named through {@code type}, or null. */
    String declarer(String type, String field) {
        ClassNode outline = outline(type);
        if (outline == null) {
            return null;
        }
        for (FieldNode declared : outline.fields) {
            if (declared.name.equals(field)) {
                return type;
            }
        }
        for (String parent : outline.interfaces) {
            String found = declarer(parent, field);
            if (found != null) {
                return found;
            }
        }
        return declarer(outline.superName, field);
    }

    /** The class off this path whose code a call may run, or null if a class on it declares the method. */
    String unhookedTarget(String owner, String method, String descriptor) {
        String type = owner;
        for (ClassNode outline = outline(type); outline != null; outline = outline(type)) {
            if (declares(outline, method, descriptor) && !JdkRules.reachesBeyond(method)) {
                return null;
            }
            type = outline.superName;
        }
        return type;
    }

    boolean hasInitialiser(String type) {
        return declares(outline(type), "<clinit>", "()V");
    }

    boolean hasFinalizer(String type) {
        return declares(outline(type), "finalize", "()V");
    }

    private static boolean declares(ClassNode type, String method, String descriptor) {
        for (MethodNode declared : type.methods) {
            if (declared.name.equals(method) && declared.desc.equals(descriptor)) {
                return true;
            }
        }
        return false;
    }
}
