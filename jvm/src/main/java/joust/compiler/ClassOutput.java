package joust.compiler;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;

/** Keeps javac's output in memory, so that a call that fails leaves no class files. */
final class ClassOutput extends ForwardingJavaFileManager<JavaFileManager> {
    private final Map<String, ByteArrayOutputStream> classes = new TreeMap<>();

    ClassOutput(JavaFileManager files) {
        super(files);
    }

    @Override
    public JavaFileObject getJavaFileForOutput(
            Location location, String name, JavaFileObject.Kind kind, FileObject source) {
        return new SimpleJavaFileObject(URI.create("memory:///class"), kind) {
            @Override
            public OutputStream openOutputStream() {
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                classes.put(name.replace('.', '/') + ".class", bytes);
                return bytes;
            }
        };
    }

    @Override
    public boolean isSameFile(FileObject a, FileObject b) {
        return a instanceof SourceFile || b instanceof SourceFile ? a == b : super.isSameFile(a, b);
    }

    /** Writes a jar without compression: it is read by many JVMs, and then thrown away. */
    void write(File jar) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(new FileOutputStream(jar)))) {
            zip.setMethod(ZipOutputStream.STORED);
            for (Map.Entry<String, ByteArrayOutputStream> type : classes.entrySet()) {
                byte[] bytes = type.getValue().toByteArray();
                CRC32 checksum = new CRC32();
                checksum.update(bytes, 0, bytes.length);
                ZipEntry entry = new ZipEntry(type.getKey());
                entry.setSize(bytes.length);
                entry.setCrc(checksum.getValue());
                zip.putNextEntry(entry);
                zip.write(bytes);
            }
        }
    }
}
