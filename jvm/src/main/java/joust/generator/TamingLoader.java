package joust.generator;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Loads the subject so that it can neither loop for ever nor end the JVM. */
public final class TamingLoader extends URLClassLoader {
    private static final int LOOPS_PER_TEST = 50_000;
    private static int fuel;

    TamingLoader(List<URL> classpath) {
        super(classpath.toArray(new URL[0]), getSystemClassLoader().getParent());
        setDefaultAssertionStatus(true);
    }

    static void refuel() {
        fuel = LOOPS_PER_TEST;
    }

    static boolean ranDry() {
        return fuel < 0;
    }

    /** Called by the subject at the end of each loop. A static initialiser is left to finish: it gets no second try. */
    public static void loop() {
        if (--fuel < 0) {
            for (StackTraceElement frame : new Throwable().getStackTrace()) {
                if (frame.getMethodName().equals("<clinit>")) {
                    refuel();
                    return;
                }
            }
            stop();
        }
    }

    /** Called by the subject before it would end the JVM. */
    public static void stop() {
        fuel = -1;
        throw new Error("stopped by the generator");
    }

    /** The numbers and strings in a class's code. */
    List<Object> constants(String name) throws ClassNotFoundException {
        List<Object> constants = new ArrayList<>();
        tame(name, constants);
        return constants;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (name.equals(TamingLoader.class.getName())) {
            return TamingLoader.class;
        }
        byte[] bytes = tame(name, new ArrayList<>());
        return defineClass(name, bytes, 0, bytes.length);
    }

    private byte[] tame(String name, List<Object> constants) throws ClassNotFoundException {
        try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
            ClassWriter writer = new ClassWriter(0);
            new ClassReader(in).accept(new ClassVisitor(Opcodes.ASM9, writer) {
                @Override
                public MethodVisitor visitMethod(int access, String method, String descriptor, String signature, String[] thrown) {
                    return new Tamer(super.visitMethod(access, method, descriptor, signature, thrown), constants);
                }
            }, 0);
            return writer.toByteArray();
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    private static final class Tamer extends MethodVisitor {
        private final List<Object> constants;
        private final Set<Label> passed = new HashSet<>();

        Tamer(MethodVisitor next, List<Object> constants) {
            super(Opcodes.ASM9, next);
            this.constants = constants;
        }

        @Override
        public void visitLabel(Label label) {
            passed.add(label);
            super.visitLabel(label);
        }

        @Override
        public void visitJumpInsn(int opcode, Label target) {
            if (passed.contains(target)) {
                call("loop");
            }
            super.visitJumpInsn(opcode, target);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean onInterface) {
            if (owner.startsWith("java/lang/") && (name.equals("exit") || name.equals("halt"))) {
                call("stop");
            }
            super.visitMethodInsn(opcode, owner, name, descriptor, onInterface);
        }

        @Override
        public void visitLdcInsn(Object value) {
            if (value instanceof Number || value instanceof String) {
                constants.add(value);
            }
            super.visitLdcInsn(value);
        }

        @Override
        public void visitIntInsn(int opcode, int operand) {
            if (opcode != Opcodes.NEWARRAY) {
                constants.add(operand);
            }
            super.visitIntInsn(opcode, operand);
        }

        private void call(String name) {
            super.visitMethodInsn(Opcodes.INVOKESTATIC, Type.getInternalName(TamingLoader.class), name, "()V", false);
        }
    }
}
