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

/** Adds hooks to class files as they are needed, and numbers the classes and static fields that they speak of. */
final class HookInstrumenter {
    /** A static field, or the instance fields of an enum's constants. */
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
    /** The classes with a method reference to something that would need a hook. */
    final Set<String> classesWithUnhookedCalls = new HashSet<>();
    /** Why a class was loaded without hooks, if one was. */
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
        if (bytes == null && classPath.declarations(type) != null && (bytes = classPath.bytes(type)) != null) {
            try {
                bytes = instrument(type, bytes);
            } catch (RuntimeException e) {
                failure = type.replace('/', '.') + " cannot be watched: " + e;
            }
            hookedClasses.put(type, bytes);
        }
        return bytes;
    }

    /** Whether the methods of an object may do something that no hook sees and that is not harmless. */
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
            public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
                return new MethodInstrumenter(HookInstrumenter.this, type, access, name, super.visitMethod(access, name, descriptor, signature, thrown));
            }
        }, 0);
        return writer.toByteArray();
    }

    int typeNumber(String type) {
        return typeNumbers.computeIfAbsent(type, absent -> typeNumbers.size());
    }

    /** The root for a static field, or null if its value can never differ between tests or it has no declarer. */
    StaticRoot staticFieldRoot(String declarer, String name) {
        if (declarer == null) {
            return null;
        }
        FieldNode field = classPath.declarations(declarer).fields.stream().filter(each -> each.name.equals(name)).findFirst().get();
        boolean primitive = field.desc.length() == 1;
        boolean constant = (field.access & Opcodes.ACC_FINAL) != 0 && (primitive || field.desc.equals("Ljava/lang/String;"));
        // Old compilers keep each class literal in a field that is filled on first use.
        boolean cache = name.startsWith("class$") || name.startsWith("array$");
        return constant || cache ? null : root(declarer, name, primitive);
    }

    /** The root for the fields of an enum's constants, which the JDK hands out without any static field being read. */
    StaticRoot enumStateRoot(String type) {
        ClassNode declarations = classPath.declarations(type);
        if (declarations == null || (declarations.access & Opcodes.ACC_ENUM) == 0) {
            return null;
        }
        return declarations.superName.equals("java/lang/Enum") ? root(type, "", false) : enumStateRoot(declarations.superName);
    }

    private StaticRoot root(String type, String name, boolean primitive) {
        return rootsByName.computeIfAbsent(type + "." + name, absent -> {
            roots.add(new StaticRoot(roots.size(), type, name, typeNumber(type), primitive));
            return roots.get(roots.size() - 1);
        });
    }
}
