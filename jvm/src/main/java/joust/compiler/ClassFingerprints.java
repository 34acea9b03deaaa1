package joust.compiler;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import joust.wire.Json;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;

/** Describes the classes in a folder, so that two builds can be compared. It loads none of them. */
final class ClassFingerprints {
    private static final int CODE_ONLY = ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES;

    private final Path folder;
    /** For each supertype that has been read, the members that a subclass inherits from it. */
    private final Map<String, Set<String>> inheritableMembers = new HashMap<>();

    private ClassFingerprints(Path folder) {
        this.folder = folder;
    }

    /** The descriptions by class name. A file that cannot be read is listed under its path, with null. */
    static Map<String, Object> of(Path folder) throws IOException {
        ClassFingerprints build = new ClassFingerprints(folder);
        Map<String, Object> classes = new TreeMap<>();
        try (Stream<Path> tree = Files.walk(folder)) {
            for (Path file : (Iterable<Path>) tree.filter(ClassFingerprints::isClassFile)::iterator) {
                ClassNode type = new ClassNode();
                try {
                    new ClassReader(Files.readAllBytes(file)).accept(type, CODE_ONLY);
                } catch (RuntimeException unreadable) {
                    classes.put(folder.relativize(file).toString(), null);
                    continue;
                }
                if (folder.resolve(type.name + ".class").equals(file)) {
                    classes.put(type.name.replace('/', '.'), build.describe(type));
                }
            }
        }
        return classes;
    }

    /** Hidden files are skipped, since macOS writes a {@code ._Name.class} beside each {@code Name.class}. */
    static boolean isClassFile(Path path) {
        return path.toString().endsWith(".class") && !path.getFileName().toString().startsWith(".")
                && Files.isRegularFile(path);
    }

    private Map<String, Object> describe(ClassNode type) throws IOException {
        Map<String, String> methods = new TreeMap<>();
        for (MethodNode method : type.methods) {
            ClassWriter alone = new ClassWriter(0);
            alone.visit(Opcodes.V1_8, 0, "C", null, "java/lang/Object", null);
            method.accept(alone);
            methods.put(method.name + method.desc, digest(alone));
        }
        Set<String> uses = new TreeSet<>();
        ClassWriter whole = new ClassWriter(0);
        type.version = Opcodes.V1_8;
        type.accept(new ClassRemapper(whole, new Remapper(Opcodes.ASM9) {
            @Override
            public String map(String name) {
                uses.add(name.replace('/', '.'));
                return name;
            }
        }));
        boolean exported = (type.access & Opcodes.ACC_PUBLIC) != 0;
        return Json.object(
                "digest", digest(whole),
                "methods", methods,
                "has_code", type.methods.stream().anyMatch(method -> method.instructions.size() > 0),
                "uses", uses,
                "declares", exported ? members(type) : null,
                "inherits", inherited(type));
    }

    private static String digest(ClassWriter written) {
        return UUID.nameUUIDFromBytes(written.toByteArray()).toString();
    }

    /** What code in other packages can use. */
    private static Set<String> members(ClassNode type) {
        Set<String> members = new TreeSet<>();
        boolean subclassesOnly = type.innerClasses.stream()
                .anyMatch(it -> it.name.equals(type.name) && (it.access & Opcodes.ACC_PROTECTED) != 0);
        for (FieldNode field : type.fields) {
            // Callers have a constant's value compiled in.
            String value = field.value == null ? "" : " = " + field.value;
            add(members, field.access, subclassesOnly,
                    Type.getType(field.desc).getClassName() + " " + field.name + value);
        }
        for (MethodNode method : type.methods) {
            String parameters = Arrays.stream(Type.getArgumentTypes(method.desc)).map(Type::getClassName)
                    .collect(Collectors.joining(", "));
            String head = method.name.equals("<init>")
                    ? "new" : Type.getReturnType(method.desc).getClassName() + " " + method.name;
            boolean abstractNew = method.name.equals("<init>") && (type.access & Opcodes.ACC_ABSTRACT) != 0;
            add(members, method.access, subclassesOnly || abstractNew, head + "(" + parameters + ")");
        }
        return members;
    }

    /** With {@code subclassesOnly}, the member is listed as protected even if it is public. */
    private static void add(Set<String> members, int access, boolean subclassesOnly, String signature) {
        if ((access & (Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED)) != 0 && (access & Opcodes.ACC_SYNTHETIC) == 0) {
            String visibility = (access & Opcodes.ACC_PUBLIC) != 0 && !subclassesOnly ? "public " : "protected ";
            members.add(visibility + ((access & Opcodes.ACC_STATIC) != 0 ? "static " : "") + signature);
        }
    }

    /** The members that a class inherits from the build's own classes and from the JDK. */
    private Set<String> inherited(ClassNode type) throws IOException {
        List<String> parents = new ArrayList<>(type.interfaces);
        if (type.superName != null) {
            parents.add(type.superName);
        }
        Set<String> members = new TreeSet<>();
        for (String name : parents) {
            if (!inheritableMembers.containsKey(name)) {
                // The entry comes first, so that a cycle of supertypes ends here.
                inheritableMembers.put(name, new TreeSet<>());
                Path file = folder.resolve(name + ".class");
                try (InputStream bytes = Files.exists(file)
                        ? Files.newInputStream(file) : ClassLoader.getSystemResourceAsStream(name + ".class")) {
                    if (bytes != null) {
                        ClassNode parent = new ClassNode();
                        new ClassReader(bytes).accept(parent, ClassReader.SKIP_CODE);
                        boolean isInterface = (parent.access & Opcodes.ACC_INTERFACE) != 0;
                        parent.methods.removeIf(
                                it -> it.name.equals("<init>") || isInterface && (it.access & Opcodes.ACC_STATIC) != 0);
                        inheritableMembers.get(name).addAll(members(parent));
                        inheritableMembers.get(name).addAll(inherited(parent));
                    }
                }
            }
            members.addAll(inheritableMembers.get(name));
        }
        return members;
    }
}
