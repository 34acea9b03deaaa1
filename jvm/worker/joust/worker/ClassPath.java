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

    /** The jar or folder that holds a class, or null. */
    String origin(String type) {
        URL url = finder.findResource(type + ".class");
        return url == null ? null : url.toString().replace(type + ".class", "");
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
            byte[] bytes = type.startsWith("java/") || type.startsWith("[") ? null : bytes(type);
            ClassNode outline = bytes == null ? null : new ClassNode();
            if (outline != null) {
                new ClassReader(bytes).accept(outline, ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG);
            }
            outlines.put(type, outline);
        }
        return outlines.get(type);
    }
}
