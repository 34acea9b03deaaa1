package joust.mutator;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/**
 * Finds the local variables that can <em>steer</em> a range of code: that can affect a branch, a call, the heap or an
 * exception. A counter that is only incremented cannot.
 */
final class DataFlow {
    /** For each instruction, the instructions whose results it uses. */
    private final Map<AbstractInsnNode, Set<AbstractInsnNode>> inputs = new HashMap<>();

    DataFlow(String owner, MethodNode method) throws AnalyzerException {
        new Analyzer<>(new SourceInterpreter(Opcodes.ASM9) {
            @Override
            public SourceValue copyOperation(AbstractInsnNode instruction, SourceValue value) {
                addInputs(instruction, List.of(value));
                return super.copyOperation(instruction, value);
            }

            @Override
            public SourceValue unaryOperation(AbstractInsnNode instruction, SourceValue value) {
                addInputs(instruction, List.of(value));
                return super.unaryOperation(instruction, value);
            }

            @Override
            public SourceValue binaryOperation(AbstractInsnNode instruction, SourceValue a, SourceValue b) {
                addInputs(instruction, List.of(a, b));
                return super.binaryOperation(instruction, a, b);
            }

            @Override
            public SourceValue ternaryOperation(
                    AbstractInsnNode instruction, SourceValue a, SourceValue b, SourceValue c) {
                addInputs(instruction, List.of(a, b, c));
                return super.ternaryOperation(instruction, a, b, c);
            }

            @Override
            public SourceValue naryOperation(AbstractInsnNode instruction, List<? extends SourceValue> values) {
                addInputs(instruction, values);
                return super.naryOperation(instruction, values);
            }
        }).analyze(owner, method);
    }

    private void addInputs(AbstractInsnNode instruction, List<? extends SourceValue> values) {
        values.forEach(value -> inputs.computeIfAbsent(instruction, absent -> new HashSet<>()).addAll(value.insns));
    }

    /** The slots of the variables that can steer the code from {@code start} up to {@code end}. */
    BitSet steeringVariables(AbstractInsnNode[] code, int start, int end) {
        Set<AbstractInsnNode> unvisited = new HashSet<>(Arrays.asList(code).subList(start, end));
        Deque<AbstractInsnNode> pending = new ArrayDeque<>();
        unvisited.stream().filter(instruction -> !onlyComputes(instruction.getOpcode())).forEach(pending::add);
        BitSet slots = new BitSet();
        while (!pending.isEmpty()) {
            AbstractInsnNode instruction = pending.remove();
            if (!unvisited.remove(instruction)) {
                continue;
            }
            if (instruction instanceof VarInsnNode) {
                slots.set(((VarInsnNode) instruction).var);
            } else if (instruction instanceof IincInsnNode) {
                slots.set(((IincInsnNode) instruction).var);
            }
            pending.addAll(inputs.getOrDefault(instruction, Set.of()));
        }
        return slots;
    }

    /** Whether an instruction only moves values or computes with them, and cannot throw. */
    private static boolean onlyComputes(int opcode) {
        boolean divides =
                opcode == Opcodes.IDIV || opcode == Opcodes.LDIV || opcode == Opcodes.IREM || opcode == Opcodes.LREM;
        return opcode <= Opcodes.ALOAD || opcode >= Opcodes.ISTORE && opcode <= Opcodes.ASTORE
                || opcode >= Opcodes.POP && opcode <= Opcodes.DCMPG && !divides;
    }
}
