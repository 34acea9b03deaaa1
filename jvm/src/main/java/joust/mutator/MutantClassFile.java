package joust.mutator;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** PIT's class file for one mutant, with one addition: it reports that the mutated instruction is reached. */
final class MutantClassFile {
    /** The mutated method's instructions, as {@link InstructionDiff#instructions} gives them. */
    final List<AbstractInsnNode> code;

    private final MethodNode method = new MethodNode();
    private final ClassWriter writer;
    private MethodVisitor methodWriter;

    /** @param key the mutated method's name and descriptor */
    MutantClassFile(byte[] mutated, String key) {
        ClassReader reader = new ClassReader(mutated);
        writer = new ClassWriter(reader, 0);
        reader.accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(
                    int access, String name, String descriptor, String signature, String[] thrown) {
                MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
                if (!key.equals(name + descriptor)) {
                    return next;
                }
                methodWriter = next;
                method.desc = descriptor;
                method.tryCatchBlocks = new ArrayList<>();
                method.localVariables = new ArrayList<>();
                return method;
            }
        }, 0);
        code = InstructionDiff.instructions(method);
    }

    /**
     * Writes the class. Call it only once. Returns null if the reports would make the method too large.
     *
     * @param patch what replaces the original's instruction at each position, or null to report entering the method
     */
    byte[] writeWithReports(Map<Integer, List<AbstractInsnNode>> patch, int site) {
        if (patch == null) {
            method.instructions.insert(ProbeSites.report(site));
        } else {
            int shift = 0;
            for (Map.Entry<Integer, List<AbstractInsnNode>> replaced : patch.entrySet()) {
                method.instructions.insertBefore(code.get(replaced.getKey() + shift), ProbeSites.report(site));
                shift += replaced.getValue().size() - 1;
            }
        }
        method.maxStack++;
        method.accept(methodWriter);
        try {
            return writer.toByteArray();
        } catch (MethodTooLargeException full) {
            return null;
        }
    }
}
