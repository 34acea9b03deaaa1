package joust.mutator;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.CodeSizeEvaluator;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Gives a class other code, constants and line numbers, with the same members and the same behaviour. */
public final class Placebo {
    /** HotSpot compiles no method of more bytes, so a test could time out on a placebo that grew past this. */
    private static final int LARGEST_COMPILED = 8000;
    private static final int LINE_SHIFT = 1000;
    private static final int LAST_LINE = 0xFFFF;
    private static final int MASK = 0x55;

    private Placebo() {}

    /** Replaces each class file in the folder that its argument names. */
    public static void main(String[] args) throws IOException {
        try (Stream<Path> tree = Files.walk(Paths.get(args[0]))) {
            for (Path file : tree.filter(Files::isRegularFile).collect(Collectors.toList())) {
                try {
                    Files.write(file, of(Files.readAllBytes(file)));
                } catch (IllegalArgumentException | IndexOutOfBoundsException notAClass) {
                    // Then no JVM loads it either. It is a resource, and so part of the behaviour.
                }
            }
        }
    }

    static byte[] of(byte[] original) {
        Set<String> full = new HashSet<>();
        boolean hasRoomForConstants = true;
        while (true) {
            try {
                return write(original, full, hasRoomForConstants);
            } catch (MethodTooLargeException method) {
                if (!full.add(method.getMethodName() + method.getDescriptor())) {
                    throw method;
                }
            } catch (ClassTooLargeException pool) {
                if (!hasRoomForConstants) {
                    throw pool;
                }
                hasRoomForConstants = false;
            }
        }
    }

    /** @param full the methods that have no room for another instruction, by name and descriptor */
    private static byte[] write(byte[] original, Set<String> full, boolean hasRoomForConstants) {
        ClassReader reader = new ClassReader(original);
        ClassNode type = new ClassNode();
        reader.accept(type, 0);
        for (MethodNode method : type.methods) {
            moveLines(method.instructions);
            if (method.instructions.size() > 0 && !full.contains(method.name + method.desc)) {
                if (hasRoomForConstants && staysCompilable(method)) {
                    rewrite(method.instructions);
                }
                // It has no jump, since EvoSuite's runtime limits how often a test may pass one.
                method.instructions.insert(code(new InsnNode(Opcodes.ICONST_0), new InsnNode(Opcodes.POP)));
                method.maxStack += 2;
            }
        }
        // In a new pool a constant may need a longer instruction, for which a full method has no room.
        ClassWriter writer = full.isEmpty() ? new ClassWriter(0) : new ClassWriter(reader, 0);
        // A mutant's class file reports its use, so a test that looks for that is code-bound.
        if (hasRoomForConstants) {
            writer.newMethod(ProbeSites.PROBES, "reach", "(I)I", false);
        }
        writer.newUTF8("placebo");
        type.accept(writer);
        return writer.toByteArray();
    }

    /** The distances between the lines change too. */
    private static void moveLines(InsnList code) {
        for (AbstractInsnNode node : code) {
            if (node instanceof LineNumberNode) {
                LineNumberNode number = (LineNumberNode) node;
                number.line = (2 * number.line + LINE_SHIFT) % LAST_LINE + 1;
            }
        }
    }

    private static boolean staysCompilable(MethodNode method) {
        CodeSizeEvaluator size = new CodeSizeEvaluator(null);
        method.instructions.accept(size);
        for (AbstractInsnNode instruction : method.instructions) {
            InsnList computed = computed(instruction);
            if (computed != null) {
                computed.accept(size);
            }
        }
        return size.getMaxSize() + method.instructions.size() < LARGEST_COMPILED;
    }

    /** Computes each constant from others, and leaves no two instructions side by side. */
    private static void rewrite(InsnList code) {
        for (AbstractInsnNode instruction : code.toArray()) {
            InsnList computed = computed(instruction);
            if (computed != null) {
                code.insert(instruction, computed);
                code.remove(instruction);
            } else if (mayPrecedeNop(instruction.getOpcode())) {
                code.insert(instruction, new InsnNode(Opcodes.NOP));
            }
        }
    }

    /** Code that nothing reaches would need a stack frame, and mocking libraries expect a DUP right after a NEW. */
    private static boolean mayPrecedeNop(int opcode) {
        boolean leaves = opcode >= Opcodes.GOTO && opcode <= Opcodes.RETURN || opcode == Opcodes.ATHROW;
        return opcode >= 0 && !leaves && opcode != Opcodes.NEW;
    }

    /** Code that gives the same value as an instruction that pushes a constant. Null for any other instruction. */
    private static InsnList computed(AbstractInsnNode instruction) {
        Object value = constant(instruction);
        if (value instanceof Integer && !isIndex(instruction)) {
            return code(new LdcInsnNode((Integer) value ^ MASK), new LdcInsnNode(MASK), new InsnNode(Opcodes.IXOR));
        } else if (value instanceof Long) {
            return code(new LdcInsnNode((Long) value ^ MASK), new LdcInsnNode((long) MASK), new InsnNode(Opcodes.LXOR));
        } else if (value instanceof Float && !((Float) value).isNaN()) {
            return code(new LdcInsnNode(-(Float) value), new InsnNode(Opcodes.FNEG));
        } else if (value instanceof Double && !((Double) value).isNaN()) {
            return code(new LdcInsnNode(-(Double) value), new InsnNode(Opcodes.DNEG));
        } else if (value instanceof String && ((String) value).length() > 1) {
            String text = (String) value;
            return code(
                    new LdcInsnNode(text.substring(0, text.length() / 2)),
                    new LdcInsnNode(text.substring(text.length() / 2)),
                    callOnString("concat", "(Ljava/lang/String;)Ljava/lang/String;"),
                    callOnString("intern", "()Ljava/lang/String;"));
        }
        return null;
    }

    private static Object constant(AbstractInsnNode instruction) {
        if (instruction instanceof LdcInsnNode) {
            return ((LdcInsnNode) instruction).cst;
        }
        boolean isPush = instruction.getOpcode() == Opcodes.BIPUSH || instruction.getOpcode() == Opcodes.SIPUSH;
        return isPush ? ((IntInsnNode) instruction).operand : null;
    }

    /** The message of a NullPointerException spells out a constant index, as in "a[7] is null". */
    private static boolean isIndex(AbstractInsnNode instruction) {
        int next = instruction.getNext().getOpcode();
        return next == Opcodes.AALOAD || next == Opcodes.IALOAD;
    }

    private static MethodInsnNode callOnString(String name, String descriptor) {
        return new MethodInsnNode(Opcodes.INVOKEVIRTUAL, "java/lang/String", name, descriptor, false);
    }

    private static InsnList code(AbstractInsnNode... instructions) {
        InsnList code = new InsnList();
        for (AbstractInsnNode instruction : instructions) {
            code.add(instruction);
        }
        return code;
    }
}
