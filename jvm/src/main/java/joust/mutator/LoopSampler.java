package joust.mutator;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicInterpreter;
import org.objectweb.asm.tree.analysis.BasicValue;
import org.objectweb.asm.tree.analysis.Frame;

/**
 * Adds code to the head of each loop that passes the local variables to {@code Hooks.sampleLoop} while sampling is on.
 * The worker uses these samples to prove a loop endless.
 */
final class LoopSampler {
    /** More than the switches of one site can put on the stack. */
    private static final int SPARE_STACK = 8;
    private static final String OBJECT = "java/lang/Object";
    private static final String HOOKS = "java/joust/Hooks";
    /** Must equal {@code Hooks.MAX_COUNTERS}, which is not on the mutator's class path. */
    private static final int MAX_COUNTERS = 8;
    /** How many instructions after a loop's head are assumed to belong to its condition. */
    private static final int CONDITION_LENGTH = 12;

    private LoopSampler() {}

    static void add(String owner, MethodNode method) {
        AbstractInsnNode[] code = method.instructions.toArray();
        TreeSet<Integer> heads = new TreeSet<>();
        BitSet inLoop = new BitSet();
        for (int index = 0; index < code.length; index++) {
            if (code[index].getOpcode() == Opcodes.JSR) {
                return;
            }
            int target = code[index] instanceof JumpInsnNode
                    ? method.instructions.indexOf(((JumpInsnNode) code[index]).label) : index;
            if (target < index) {
                heads.add(target);
                inLoop.set(target, index + 1);
            }
        }
        if (heads.isEmpty()) {
            return;
        }
        method.maxStack += SPARE_STACK;
        Frame<BasicValue>[] frames;
        DataFlow dataFlow;
        try {
            frames = new Analyzer<>(new BasicInterpreter()).analyze(owner, method);
            dataFlow = new DataFlow(owner, method);
        } catch (AnalyzerException e) {
            // The method gets no samples. An endless loop in it is found by the time limit.
            return;
        }
        // Each call keeps its cycle detector in a new local variable, so that two calls are never compared.
        int detectorSlot = method.maxLocals++;
        List<Integer> counters = counters(code, heads, inLoop);
        for (int index = inLoop.nextSetBit(0); index >= 0; index = inLoop.nextSetBit(index + 1)) {
            int counter =
                    code[index].getOpcode() == Opcodes.ILOAD ? counters.indexOf(((VarInsnNode) code[index]).var) : -1;
            if (counter >= 0) {
                method.instructions.insertBefore(code[index], new IntInsnNode(Opcodes.BIPUSH, counter));
                method.instructions.insertBefore(
                        code[index], new MethodInsnNode(Opcodes.INVOKESTATIC, HOOKS, "readingCounter", "(I)V", false));
            }
        }
        for (int head : heads) {
            if (frames[head] != null && frames[head].getStackSize() == 0) {
                // Only this range of overlapping loops matters: once control leaves it, it cannot return to this head.
                BitSet steering =
                        dataFlow.steeringVariables(code, inLoop.previousClearBit(head) + 1, inLoop.nextClearBit(head));
                method.instructions.insert(code[head], sample(head, frames[head], steering, counters, detectorSlot));
            }
        }
        method.instructions.insert(new VarInsnNode(Opcodes.ASTORE, detectorSlot));
        method.instructions.insert(new InsnNode(Opcodes.ACONST_NULL));
    }

    /**
     * The counters: variables that a loop increments, and that are not in a loop's condition. Each read of one is
     * reported, because a counter cannot steer a loop that stays on a path which does not read it.
     */
    private static List<Integer> counters(AbstractInsnNode[] code, TreeSet<Integer> heads, BitSet inLoop) {
        BitSet slots = new BitSet();
        inLoop.stream().filter(index -> code[index] instanceof IincInsnNode)
                .forEach(index -> slots.set(((IincInsnNode) code[index]).var));
        for (int head : heads) {
            for (int index = head; index < Math.min(code.length, head + CONDITION_LENGTH); index++) {
                if (code[index].getOpcode() == Opcodes.ILOAD) {
                    slots.clear(((VarInsnNode) code[index]).var);
                }
            }
        }
        return slots.stream().limit(MAX_COUNTERS).boxed().collect(Collectors.toList());
    }

    private static InsnList sample(
            int head, Frame<BasicValue> frame, BitSet steering, List<Integer> allCounters, int detectorSlot) {
        List<Integer> numbers = new ArrayList<>();
        List<Integer> objects = new ArrayList<>();
        List<Integer> counters = new ArrayList<>(Collections.nCopies(allCounters.size(), null));
        for (int slot = 0; slot < frame.getLocals(); slot++) {
            BasicValue value = frame.getLocal(slot);
            if (value.isReference()) {
                objects.add(slot);
            } else if (value.equals(BasicValue.INT_VALUE) && steering.get(slot) && allCounters.contains(slot)) {
                counters.set(allCounters.indexOf(slot), slot);
            } else if (value.getType() != null && steering.get(slot)) {
                numbers.add(slot);
            }
        }
        LabelNode asked = new LabelNode();
        LabelNode onward = new LabelNode();
        InsnList code = new InsnList();
        code.add(new FieldInsnNode(Opcodes.GETSTATIC, HOOKS, "sampling", "Z"));
        // A switch, not a jump, for the reason given at SchemaBuilder.insertSwitch.
        code.add(new LookupSwitchInsnNode(onward, new int[] {1}, new LabelNode[] {asked}));
        code.add(asked);
        code.add(new VarInsnNode(Opcodes.ALOAD, detectorSlot));
        code.add(new LdcInsnNode(head));
        code.add(array(frame, numbers));
        code.add(array(frame, counters));
        code.add(array(frame, objects));
        String descriptor = "(LO;I[LO;[LO;[LO;)LO;".replace("O;", OBJECT + ";");
        code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, HOOKS, "sampleLoop", descriptor, false));
        code.add(new VarInsnNode(Opcodes.ASTORE, detectorSlot));
        code.add(onward);
        return code;
    }

    /** Code that builds an array of the variables in these slots. For a slot that is null, the element stays null. */
    private static InsnList array(Frame<BasicValue> frame, List<Integer> slots) {
        InsnList code = new InsnList();
        code.add(new IntInsnNode(Opcodes.SIPUSH, slots.size()));
        code.add(new TypeInsnNode(Opcodes.ANEWARRAY, OBJECT));
        for (int index = 0; index < slots.size(); index++) {
            if (slots.get(index) == null) {
                continue;
            }
            Type type = frame.getLocal(slots.get(index)).getType();
            code.add(new InsnNode(Opcodes.DUP));
            code.add(new IntInsnNode(Opcodes.SIPUSH, index));
            code.add(new VarInsnNode(type.getOpcode(Opcodes.ILOAD), slots.get(index)));
            if (type.getSort() != Type.OBJECT) {
                code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, HOOKS, "box", "(" + type + ")L" + OBJECT + ";",
                        false));
            }
            code.add(new InsnNode(Opcodes.AASTORE));
        }
        return code;
    }
}
