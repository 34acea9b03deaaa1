package joust.worker;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;

/** Adds hooks to class files on demand, and numbers the classes and static roots that the hooks report. */
final class HookInstrumenter {
    /** An entry point to static state: a static field, or the instance fields of an enum's constants. */
    static final class StaticRoot {
        final int number;
        final String type;
        final String name;
        /** The number of its class. */
        final int owner;
        final boolean primitive;
        /** Whether some code that has been loaded can assign to it. */
        boolean assignable;

        StaticRoot(int number, String type, String name, int owner, boolean primitive) {
            this.number = number;
            this.type = type;
            this.name = name;
            this.owner = owner;
            this.primitive = primitive;
        }
    }

    final ClassPath classPath;
    final List<StaticRoot> roots = new ArrayList<>();
    /** The classes with a method reference whose target needs a hook. A call through that reference has none. */
    final Set<String> classesWithUnhookedCalls = new HashSet<>();
    /** Whether each call that may depend on the length of a text has a hook. */
    boolean watchesTexts;
    /** Why a class had to be loaded without hooks, or null if none had to. */
    String failure;

    private final Map<String, byte[]> hookedClasses = new HashMap<>();
    private final Map<String, Integer> typeNumbers = new HashMap<>();
    private final Map<String, StaticRoot> rootsByName = new HashMap<>();

    HookInstrumenter(ClassPath classPath) {
        this.classPath = classPath;
    }

    /** A class with hooks, or null if it is not on the path. */
    synchronized byte[] hookedClass(String type) {
        byte[] bytes = hookedClasses.get(type);
        if (bytes != null || classPath.declarations(type) == null) {
            return bytes;
        }
        bytes = classPath.bytes(type);
        if (bytes != null) {
            try {
                bytes = instrument(type, bytes);
            } catch (RuntimeException e) {
                failure = type.replace('/', '.') + " cannot be watched: " + e;
            }
            hookedClasses.put(type, bytes);
        }
        return bytes;
    }

    /** Whether the methods of this class have no hooks, and are not known to be safe either. */
    synchronized boolean isOpaque(Class<?> type) {
        String name = type.getName().replace('.', '/');
        if (name.contains("$$Lambda")) {
            String host = name.substring(0, name.indexOf("$$Lambda"));
            return hookedClasses.containsKey(host) ? classesWithUnhookedCalls.contains(host) : !JdkRules.isSafe(host);
        }
        return !hookedClasses.containsKey(name) && !JdkRules.isSafe(name);
    }

    private byte[] instrument(String type, byte[] bytes) {
        ClassReader reader = new ClassReader(bytes);
        ClassWriter writer = new ClassWriter(reader, 0);
        reader.accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(
                    int access, String name, String descriptor, String signature, String[] thrown) {
                MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
                return new MethodInstrumenter(HookInstrumenter.this, type, access, name, next);
            }
        }, 0);
        return writer.toByteArray();
    }

    int typeNumber(String type) {
        return typeNumbers.computeIfAbsent(type, absent -> typeNumbers.size());
    }

    /** The root for a static field. Null if the field is a constant, or is not declared on the class path. */
    StaticRoot staticFieldRoot(String declarer, String name) {
        if (declarer == null) {
            return null;
        }
        FieldNode field = classPath.declarations(declarer).fields.stream().filter(each -> each.name.equals(name))
                .findFirst().get();
        boolean primitive = field.desc.length() == 1;
        boolean constant =
                (field.access & Opcodes.ACC_FINAL) != 0 && (primitive || field.desc.equals("Ljava/lang/String;"));
        // Old compilers cache each class literal in a static field. Filling it is no change that a test could see.
        boolean cache = name.startsWith("class$") || name.startsWith("array$");
        return constant || cache ? null : root(declarer, name, primitive);
    }

    /**
     * The root for the instance fields of an enum, or null for another class. It is needed because the JDK can return
     * an enum's constants without a read of a static field that a hook would see.
     */
    StaticRoot enumStateRoot(String type) {
        ClassNode declarations = classPath.declarations(type);
        if (declarations == null || (declarations.access & Opcodes.ACC_ENUM) == 0) {
            return null;
        }
        return declarations.superName.equals("java/lang/Enum")
                ? root(type, "", false) : enumStateRoot(declarations.superName);
    }

    private StaticRoot root(String type, String name, boolean primitive) {
        String key = type + "." + name;
        StaticRoot root = rootsByName.get(key);
        if (root == null) {
            root = new StaticRoot(roots.size(), type, name, typeNumber(type), primitive);
            roots.add(root);
            rootsByName.put(key, root);
        }
        return root;
    }
}
