package joust.compiler;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import joust.wire.Json;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;

/** Compares the buggy version with the fixed one, and writes stubs for the members that it lacks. It loads no class. */
final class VersionDiff {
    private static final int LINKAGE_FLAGS =
            Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED | Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC;

    /**
     * Members that only the JVM and serialisation use. If one is missing, that is a change of behaviour, and gets no
     * stub.
     */
    private static final List<String> CALLBACKS = Arrays.asList(
            "<clinit>", "readObject", "readObjectNoData", "writeObject", "readResolve", "writeReplace",
            "serialVersionUID", "serialPersistentFields");

    private final ClassLoader hierarchy;
    private final Set<String> missing = new TreeSet<>();

    private VersionDiff(ClassLoader hierarchy) {
        this.hierarchy = hierarchy;
    }

    /**
     * Lists the changed classes and the members that they lack. Each class that needs stubs is written with them
     * to the folder {@code stubbed}. A stub method throws {@link NoSuchMethodError}.
     *
     * <p>javac copies a constant into the code that reads it. So each fixed class whose constants the fix has changed is
     * written to the folder {@code constants} with their buggy values, for tests to be compiled against.
     *
     * @param classpath the buggy version's classes, the fixed version's, and then the libraries
     */
    static Map<String, Object> of(List<File> classpath, Path stubbed, Path constants) throws IOException {
        Path buggy = classpath.get(0).toPath();
        Path fixed = classpath.get(1).toPath();
        URL[] urls = new URL[classpath.size()];
        for (int index = 0; index < urls.length; index++) {
            urls[index] = classpath.get(index).toURI().toURL();
        }
        List<String> changed = new ArrayList<>();
        boolean otherFiles = false;
        try (URLClassLoader hierarchy = new URLClassLoader(urls, ClassLoader.getSystemClassLoader().getParent());
                Stream<Path> tree = Files.walk(buggy)) {
            VersionDiff diff = new VersionDiff(hierarchy);
            for (Path file : tree.filter(Files::isRegularFile).sorted().collect(Collectors.toList())) {
                String name = buggy.relativize(file).toString();
                byte[] buggyBytes = Files.readAllBytes(file);
                byte[] fixedBytes =
                        Files.isRegularFile(fixed.resolve(name)) ? Files.readAllBytes(fixed.resolve(name)) : null;
                if (Arrays.equals(buggyBytes, fixedBytes)) {
                    continue;
                }
                ClassNode type = name.endsWith(".class") ? read(buggyBytes) : null;
                if (type == null) {
                    otherFiles = true;
                    continue;
                }
                changed.add(type.name);
                ClassNode fixedType = fixedBytes == null ? null : read(fixedBytes);
                if (fixedType != null && diff.addStubs(type, fixedType)) {
                    write(type, stubbed.resolve(name));
                }
                if (fixedType != null && takeConstants(fixedType, type)) {
                    write(fixedType, constants.resolve(name));
                }
            }
            return Json.object("classes", changed, "missing", diff.missing, "other_files", otherFiles);
        }
    }

    private static void write(ClassNode type, Path file) throws IOException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.accept(writer);
        Files.createDirectories(file.getParent());
        Files.write(file, writer.toByteArray());
    }

    /** Gives the fields of {@code fixed} the constants that they have in {@code buggy}. Returns whether any differs. */
    private static boolean takeConstants(ClassNode fixed, ClassNode buggy) {
        boolean differs = false;
        for (FieldNode field : fixed.fields) {
            for (FieldNode old : buggy.fields) {
                boolean isSeen = (field.access & Opcodes.ACC_PRIVATE) == 0 && field.value != null;
                if (isSeen && old.name.equals(field.name) && old.desc.equals(field.desc) && !field.value.equals(old.value)) {
                    field.value = old.value;
                    differs = true;
                }
            }
        }
        return differs;
    }

    /** Records what {@code buggy} lacks, and adds stubs to it. Returns whether it added any. */
    private boolean addStubs(ClassNode buggy, ClassNode fixed) throws IOException {
        if (buggy.access != fixed.access || !buggy.interfaces.equals(fixed.interfaces)
                || !buggy.superName.equals(fixed.superName)) {
            missing.add(buggy.name + ".");
        }
        Set<String> exact = members(buggy, LINKAGE_FLAGS);
        Set<String> usable = members(buggy, 0);
        addInherited(buggy, usable, new HashSet<>());
        int before = buggy.fields.size() + buggy.methods.size();
        for (FieldNode field : fixed.fields) {
            boolean lacking = recordIfMissing(buggy, exact, field.access, field.name, field.desc);
            if (lacking && !usable.contains(key(0, field.name, field.desc))) {
                buggy.visitField(field.access, field.name, field.desc, field.signature, field.value);
            }
        }
        for (MethodNode method : fixed.methods) {
            boolean lacking = recordIfMissing(buggy, exact, method.access, method.name, method.desc);
            if (lacking && !usable.contains(key(0, method.name, method.desc))) {
                MethodVisitor stub = buggy.visitMethod(method.access, method.name, method.desc, method.signature, null);
                if (method.instructions.size() > 0) {
                    stub.visitTypeInsn(Opcodes.NEW, "java/lang/NoSuchMethodError");
                    stub.visitInsn(Opcodes.DUP);
                    stub.visitLdcInsn(buggy.name.replace('/', '.') + "." + method.name);
                    stub.visitMethodInsn(Opcodes.INVOKESPECIAL, "java/lang/NoSuchMethodError", "<init>",
                            "(Ljava/lang/String;)V", false);
                    stub.visitInsn(Opcodes.ATHROW);
                }
            }
        }
        return buggy.fields.size() + buggy.methods.size() > before;
    }

    private boolean recordIfMissing(ClassNode buggy, Set<String> exact, int access, String name, String descriptor) {
        boolean lacking = !CALLBACKS.contains(name) && !exact.contains(key(access & LINKAGE_FLAGS, name, descriptor));
        if (lacking) {
            missing.add(buggy.name + "." + name);
        }
        return lacking;
    }

    /** Adds the inherited members. They get no stub, since it would hide them and so change behaviour. */
    private void addInherited(ClassNode type, Set<String> members, Set<String> visited) throws IOException {
        List<String> parents = new ArrayList<>(type.interfaces);
        parents.add(type.superName);
        for (String name : parents) {
            if (name == null || !visited.add(name)) {
                continue;
            }
            try (InputStream bytes = hierarchy.getResourceAsStream(name + ".class")) {
                if (bytes != null) {
                    ClassNode parent = new ClassNode();
                    new ClassReader(bytes).accept(parent, ClassReader.SKIP_CODE);
                    parent.methods.removeIf(method -> method.name.equals("<init>"));
                    members.addAll(members(parent, 0));
                    addInherited(parent, members, visited);
                }
            }
        }
    }

    private static Set<String> members(ClassNode type, int flags) {
        Set<String> members = new HashSet<>();
        type.fields.forEach(field -> members.add(key(field.access & flags, field.name, field.desc)));
        type.methods.forEach(method -> members.add(key(method.access & flags, method.name, method.desc)));
        return members;
    }

    private static String key(int access, String name, String descriptor) {
        return access + " " + name + " " + descriptor;
    }

    /** Null if the bytes are no class, or a module's descriptor. */
    private static ClassNode read(byte[] bytes) {
        ClassNode type = new ClassNode();
        try {
            new ClassReader(bytes).accept(type, 0);
        } catch (RuntimeException unreadable) {
            return null;
        }
        return type.superName == null ? null : type;
    }
}
