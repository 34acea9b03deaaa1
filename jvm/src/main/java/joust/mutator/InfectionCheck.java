package joust.mutator;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Builds the check for whether a mutant <em>infects</em> a run: whether its instruction gives another result than the
 * original for the present operands. Until the first infection, a run with the mutant equals a run without it.
 */
final class InfectionCheck {
    /** Pairs of jumps that differ only where the operands are equal. */
    private static final Set<Set<Integer>> BOUNDARY_OF_ZERO =
            Set.of(Set.of(Opcodes.IFLT, Opcodes.IFLE), Set.of(Opcodes.IFGT, Opcodes.IFGE));
    private static final Set<Set<Integer>> BOUNDARY_OF_TWO =
            Set.of(Set.of(Opcodes.IF_ICMPLT, Opcodes.IF_ICMPLE), Set.of(Opcodes.IF_ICMPGT, Opcodes.IF_ICMPGE));

    /** Operations that all give the same result when the second operand is 0, or when it is 1. */
    private static final Set<Integer> INT_ZERO =
            Set.of(Opcodes.IADD, Opcodes.ISUB, Opcodes.ISHL, Opcodes.ISHR, Opcodes.IUSHR);
    private static final Set<Integer> INT_ONE = Set.of(Opcodes.IMUL, Opcodes.IDIV);
    private static final Set<Integer> LONG_ZERO = Set.of(Opcodes.LADD, Opcodes.LSUB);
    private static final Set<Integer> LONG_ONE = Set.of(Opcodes.LMUL, Opcodes.LDIV);

    /** The type of each instruction from IRETURN to ARETURN. */
    private static final List<String> RETURNED = List.of("I", "J", "F", "D", "Ljava/lang/Object;");

    /** The instructions that push the two values to compare. */
    private final List<AbstractInsnNode> operands;
    /** The name of the method of {@code Probes} that compares them. */
    private final String comparison;
    private final String type;

    private InfectionCheck(String comparison, String type, AbstractInsnNode... operands) {
        this.operands = List.of(operands);
        this.comparison = comparison;
        this.type = type;
    }

    /** Null if there is no check for this kind of mutant. It then counts as infecting whenever it is reached. */
    static InfectionCheck of(AbstractInsnNode original, List<AbstractInsnNode> replacement) {
        int before = original.getOpcode();
        if (before >= Opcodes.IRETURN && before <= Opcodes.ARETURN) {
            return returnsConstant(before, replacement)
                    ? unlessTopIs(replacement.get(1), RETURNED.get(before - Opcodes.IRETURN)) : null;
        }
        if (replacement.size() != 1 || replacement.get(0).getOpcode() == before) {
            return null;
        }
        Set<Integer> pair = Set.of(before, replacement.get(0).getOpcode());
        if (BOUNDARY_OF_ZERO.contains(pair)) {
            return new InfectionCheck("reportIfSame", "I", new InsnNode(Opcodes.DUP), new InsnNode(Opcodes.ICONST_0));
        }
        if (BOUNDARY_OF_TWO.contains(pair)) {
            return new InfectionCheck("reportIfSame", "I", new InsnNode(Opcodes.DUP2));
        }
        if (INT_ZERO.containsAll(pair) || INT_ONE.containsAll(pair)) {
            return unlessTopIs(new InsnNode(INT_ZERO.contains(before) ? Opcodes.ICONST_0 : Opcodes.ICONST_1), "I");
        }
        if (LONG_ZERO.containsAll(pair) || LONG_ONE.containsAll(pair)) {
            return unlessTopIs(new InsnNode(LONG_ZERO.contains(before) ? Opcodes.LCONST_0 : Opcodes.LCONST_1), "J");
        }
        return null;
    }

    /** Code for just before the instruction. It reports the site on infection, and leaves the stack as it was. */
    InsnList instructions(int site) {
        InsnList code = new InsnList();
        operands.forEach(operand -> code.add(operand.clone(Collections.emptyMap())));
        code.add(new LdcInsnNode(site));
        code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, ProbeSites.PROBES, comparison, "(" + type + type + "I)V",
                false));
        return code;
    }

    private static boolean returnsConstant(int opcode, List<AbstractInsnNode> code) {
        return code.size() == 3 && Set.of(Opcodes.POP, Opcodes.POP2).contains(code.get(0).getOpcode())
                && code.get(1).getOpcode() >= Opcodes.ACONST_NULL && code.get(1).getOpcode() <= Opcodes.LDC
                && code.get(2).getOpcode() == opcode;
    }

    /** The mutant infects unless the value on top of the stack equals the constant. */
    private static InfectionCheck unlessTopIs(AbstractInsnNode constant, String type) {
        boolean wide = type.equals("J") || type.equals("D");
        return new InfectionCheck("reportUnlessSame", type, new InsnNode(wide ? Opcodes.DUP2 : Opcodes.DUP), constant);
    }
}
