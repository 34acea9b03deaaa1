package joust.witness;

import java.io.IOException;
import java.joust.ErrorHook;
import java.joust.Plugin;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * The runner's plugin for the buggy version. It reports when a changed class is loaded, and collects the errors about
 * members that this version lacks. It sees each error in its constructor, so a test cannot hide one by catching it.
 */
public final class Witness implements Plugin, ClassFileTransformer, Consumer<Throwable> {
    private static final List<Class<?>> ERROR_BASE_CLASSES =
            Arrays.asList(LinkageError.class, ReflectiveOperationException.class);

    private final List<Throwable> missingMemberErrors = new ArrayList<>();
    private Set<String> changedClasses;
    private MissingMembers missingMembers;
    private Consumer<String> events;

    @Override
    public void install(Instrumentation instrumentation, Map<String, List<String>> fields, Consumer<String> events)
            throws IOException {
        this.events = events;
        changedClasses = new HashSet<>(fields.getOrDefault("changed_classes", Collections.emptyList()));
        instrumentation.addTransformer(this, true);
        if (fields.containsKey("missing_members")) {
            missingMembers = new MissingMembers(fields.get("missing_members"));
            ErrorHook.listener = this;
            try {
                instrumentation.retransformClasses(ERROR_BASE_CLASSES.toArray(new Class<?>[0]));
            } catch (UnmodifiableClassException e) {
                throw new IOException(e);
            }
        }
    }

    @Override
    public byte[] transform(
            ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        if (changedClasses.contains(name)) {
            events.accept("used");
        }
        // If the JDK loads class A while it retransforms class B, it passes B as `redefined`. So the name is checked
        // too.
        boolean isBase = redefined != null && ERROR_BASE_CLASSES.contains(redefined)
                && redefined.getName().replace('.', '/').equals(name);
        return isBase ? withErrorHook(bytes) : null;
    }

    @Override
    public void accept(Throwable thrown) {
        // Only the JDK's own errors: in a test's subclass, getMessage() could run any code.
        if (thrown.getClass().getClassLoader() == null && missingMembers.matches(thrown)) {
            synchronized (missingMemberErrors) {
                missingMemberErrors.add(thrown);
            }
        }
    }

    @Override
    public List<Throwable> takeMissingMemberErrors() {
        synchronized (missingMemberErrors) {
            List<Throwable> taken = new ArrayList<>(missingMemberErrors);
            missingMemberErrors.clear();
            return taken;
        }
    }

    /** Makes each constructor pass its new object to {@link ErrorHook}. */
    private static byte[] withErrorHook(byte[] bytes) {
        ClassReader reader = new ClassReader(bytes);
        ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
        reader.accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(
                    int access, String name, String descriptor, String signature, String[] thrown) {
                MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
                return !name.equals("<init>") ? next : new MethodVisitor(Opcodes.ASM9, next) {
                    @Override
                    public void visitInsn(int opcode) {
                        if (opcode == Opcodes.RETURN) {
                            super.visitVarInsn(Opcodes.ALOAD, 0);
                            super.visitMethodInsn(Opcodes.INVOKESTATIC, "java/joust/ErrorHook", "constructed",
                                    "(Ljava/lang/Throwable;)V", false);
                        }
                        super.visitInsn(opcode);
                    }
                };
            }
        }, 0);
        return writer.toByteArray();
    }
}
