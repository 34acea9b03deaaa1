package joust.mutator;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Finds the instructions in which PIT's mutant differs from the original, so that joust need not define any operator.
 */
final class InstructionDiff {
    private InstructionDiff() {}

    /** A method's instructions, without labels, lines and frames. */
    static List<AbstractInsnNode> instructions(MethodNode method) {
        List<AbstractInsnNode> code = new ArrayList<>();
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction.getOpcode() >= 0) {
                code.add(instruction);
            }
        }
        return code;
    }

    /**
     * The instructions that replace the one at each position, or null if the mutant differs in any other way.
     *
     * @param positions ascending; more than one where the compiler has copied a finally block
     */
    static Map<Integer, List<AbstractInsnNode>> between(
            List<AbstractInsnNode> original, List<AbstractInsnNode> mutated, List<Integer> positions) {
        int growth = mutated.size() - original.size();
        int length = growth / positions.size() + 1;
        if (growth % positions.size() != 0 || length < 0) {
            return null;
        }
        Map<Integer, List<AbstractInsnNode>> patch = new TreeMap<>();
        int next = 0;
        for (int position = 0; position < original.size(); position++) {
            AbstractInsnNode before = original.get(position);
            if (positions.contains(position)) {
                List<AbstractInsnNode> after = mutated.subList(next, next + length);
                boolean newJump =
                        !(before instanceof JumpInsnNode) && after.stream().anyMatch(JumpInsnNode.class::isInstance);
                if (newJump || length == 1 && alike(before, after.get(0))) {
                    return null;
                }
                patch.put(position, after);
                next += length;
            } else if (alike(before, mutated.get(next))) {
                next++;
            } else {
                return null;
            }
        }
        return patch;
    }

    private static boolean alike(AbstractInsnNode a, AbstractInsnNode b) {
        return a.getOpcode() == b.getOpcode()
                && (!(a instanceof IincInsnNode) || ((IincInsnNode) a).incr == ((IincInsnNode) b).incr);
    }
}
