package joust.mutator;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.TreeSet;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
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
 * Lets the head of each loop show its local variables when asked, so that the worker can prove a loop endless by
 * seeing it return to a state that it has been in.
 */
final class LoopSamples {
    /** More than the switches of one site can put on the stack. */
    private static final int SPARE_STACK = 8;
    private static final String OBJECT = "java/lang/Object";

    private LoopSamples() {}

    static void add(String owner, MethodNode method) {
        AbstractInsnNode[] code = method.instructions.toArray();
        TreeSet<Integer> heads = new TreeSet<>();
        BitSet looping = new BitSet();
        for (int index = 0; index < code.length; index++) {
            if (code[index].getOpcode() == Opcodes.JSR) {
                return;
            }
            int target = code[index] instanceof JumpInsnNode ? method.instructions.indexOf(((JumpInsnNode) code[index]).label) : index;
            if (target < index) {
                heads.add(target);
                looping.set(target, index + 1);
            }
        }
        if (heads.isEmpty()) {
            return;
        }
        method.maxStack += SPARE_STACK;
        Frame<BasicValue>[] frames;
        Influence influence;
        try {
            frames = new Analyzer<>(new BasicInterpreter()).analyze(owner, method);
            influence = new Influence(owner, method);
        } catch (AnalyzerException e) {
            // Such a method's endless loops are left to the clock.
            return;
        }
        // A local of its own holds what has been seen, so that two calls of the method are never compared.
        int memory = method.maxLocals++;
        for (int head : heads) {
            if (frames[head] != null && frames[head].getStackSize() == 0) {
                // Once control leaves the stretch of overlapping loops, it cannot come back to this head.
                BitSet steering = influence.steering(code, looping.previousClearBit(head) + 1, looping.nextClearBit(head));
                method.instructions.insert(code[head], sample(head, frames[head], steering, memory));
            }
        }
        method.instructions.insert(new VarInsnNode(Opcodes.ASTORE, memory));
        method.instructions.insert(new InsnNode(Opcodes.ACONST_NULL));
    }

    private static InsnList sample(int head, Frame<BasicValue> frame, BitSet steering, int memory) {
        List<Integer> numbers = new ArrayList<>();
        List<Integer> objects = new ArrayList<>();
        for (int slot = 0; slot < frame.getLocals(); slot++) {
            if (frame.getLocal(slot).isReference()) {
                objects.add(slot);
            } else if (frame.getLocal(slot).getType() != null && steering.get(slot)) {
                numbers.add(slot);
            }
        }
        LabelNode asked = new LabelNode();
        LabelNode onward = new LabelNode();
        InsnList code = new InsnList();
        code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, Sites.PROBES, "sampling", "()Z", false));
        code.add(new LookupSwitchInsnNode(onward, new int[] {1}, new LabelNode[] {asked}));
        code.add(asked);
        code.add(new VarInsnNode(Opcodes.ALOAD, memory));
        code.add(new LdcInsnNode(head));
        code.add(array(frame, numbers));
        code.add(array(frame, objects));
        String descriptor = "(LO;I[LO;[LO;)LO;".replace("O;", OBJECT + ";");
        code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, Sites.PROBES, "sample", descriptor, false));
        code.add(new VarInsnNode(Opcodes.ASTORE, memory));
        code.add(onward);
        return code;
    }

    private static InsnList array(Frame<BasicValue> frame, List<Integer> slots) {
        InsnList code = new InsnList();
        code.add(new IntInsnNode(Opcodes.SIPUSH, slots.size()));
        code.add(new TypeInsnNode(Opcodes.ANEWARRAY, OBJECT));
        for (int index = 0; index < slots.size(); index++) {
            Type type = frame.getLocal(slots.get(index)).getType();
            code.add(new InsnNode(Opcodes.DUP));
            code.add(new IntInsnNode(Opcodes.SIPUSH, index));
            code.add(new VarInsnNode(type.getOpcode(Opcodes.ILOAD), slots.get(index)));
            if (type.getSort() != Type.OBJECT) {
                code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, Sites.PROBES, "box", "(" + type + ")L" + OBJECT + ";", false));
            }
            code.add(new InsnNode(Opcodes.AASTORE));
        }
        return code;
    }
}
