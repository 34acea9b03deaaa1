package joust.worker;

import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;

/** Reads the class files of the subject, the tests and the tool, without loading them. */
final class ClassPath {
    final URL[] urls;
    private final URLClassLoader finder;
    private final Map<String, ClassNode> declarationCache = new HashMap<>();

    ClassPath(List<String> entries) throws IOException {
        urls = new URL[entries.size()];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = new File(entries.get(i)).toURI().toURL();
        }
        finder = new URLClassLoader(urls, null);
    }

    /** JUnit's classes come from the worker's own class path, and get no hooks. */
    static boolean isJUnit(String type) {
        return type.startsWith("org/junit/") || type.startsWith("junit/") || type.startsWith("org/hamcrest/");
    }

    /** The class file, or null if it is not on this path. */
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

    /**
     * The fields and methods of a class, without code. Null for the JDK, JUnit, arrays and classes that are not found.
     */
    synchronized ClassNode declarations(String type) {
        if (!declarationCache.containsKey(type)) {
            byte[] bytes = type.startsWith("java/") || type.startsWith("[") || isJUnit(type) ? null : bytes(type);
            ClassNode declarations = bytes == null ? null : new ClassNode();
            if (declarations != null) {
                new ClassReader(bytes).accept(declarations, ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG);
            }
            declarationCache.put(type, declarations);
        }
        return declarationCache.get(type);
    }

    /** The class on this path that declares {@code type.field}, which may be inherited. Null if there is none. */
    String declaringClass(String type, String field) {
        ClassNode declarations = declarations(type);
        if (declarations == null) {
            return null;
        }
        for (FieldNode declared : declarations.fields) {
            if (declared.name.equals(field)) {
                return type;
            }
        }
        for (String parent : declarations.interfaces) {
            String found = declaringClass(parent, field);
            if (found != null) {
                return found;
            }
        }
        return declaringClass(declarations.superName, field);
    }

    /**
     * The class without hooks whose code a call may run, or null if a class on this path declares the method. An unsafe
     * method is traced to the JDK even if it is overridden here.
     */
    String unhookedTarget(String owner, String method, String descriptor) {
        String type = owner;
        for (ClassNode declarations = declarations(type); declarations != null; declarations = declarations(type)) {
            if (declares(declarations, method, descriptor) && !JdkRules.isUnsafeMethod(method)) {
                return null;
            }
            type = declarations.superName;
        }
        return type;
    }

    boolean hasInitialiser(String type) {
        return declares(declarations(type), "<clinit>", "()V");
    }

    boolean hasFinalizer(String type) {
        return declares(declarations(type), "finalize", "()V");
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
