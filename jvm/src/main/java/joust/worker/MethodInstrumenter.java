package joust.worker;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Adds hooks to one method: for its loops, its use of static state, and its unsafe or nondeterministic calls. It adds
 * no branch, so the method's stack map frames stay valid.
 */
final class MethodInstrumenter extends MethodVisitor {
    /** The types with which a handler can catch a stack overflow or a lack of memory, which reflection wraps. */
    private static final List<String> EXHAUSTION_TYPES = Arrays.asList(
            "java/lang/Throwable", "java/lang/Error", "java/lang/VirtualMachineError", "java/lang/StackOverflowError",
            "java/lang/OutOfMemoryError", "java/lang/Exception", "java/lang/ReflectiveOperationException",
            "java/lang/reflect/InvocationTargetException");

    /** By the number of arguments above a receiver: the instructions that copy it to the top of the stack. */
    private static final int[][] COPY_RECEIVER = {
        {Opcodes.DUP}, {Opcodes.DUP2, Opcodes.POP}, {Opcodes.DUP2_X1, Opcodes.POP2, Opcodes.DUP_X2}};

    private final HookInstrumenter instrumenter;
    private final String type;
    private final String method;
    private final boolean isStatic;
    /** A jump to one of these goes backward, and so belongs to a loop. */
    private final Set<Label> visitedLabels = new HashSet<>();
    private final Set<Label> exhaustionHandlers = new HashSet<>();
    /** Whether the next instruction begins an exhaustion handler. javac begins each with an ASTORE or a POP. */
    private boolean atExhaustionHandler;
    /** Whether the method has such a handler, or a finally block. */
    private boolean mayHandleExhaustion;

    MethodInstrumenter(HookInstrumenter instrumenter, String type, int access, String method, MethodVisitor next) {
        super(Opcodes.ASM9, next);
        this.instrumenter = instrumenter;
        this.type = type;
        this.method = method;
        isStatic = (access & Opcodes.ACC_STATIC) != 0;
    }

    @Override
    public void visitCode() {
        super.visitCode();
        if (method.equals("<clinit>")) {
            push(instrumenter.typeNumber(type));
            callHook("enterInitialiser", "(I)V");
        } else if (isStatic || method.equals("<init>")) {
            hookClassUse(type);
        }
        if (method.equals("<init>") && instrumenter.classPath.hasFinalizer(type)) {
            hookUnsafeCall(type, "finalize");
        }
    }

    @Override
    public void visitTryCatchBlock(Label start, Label end, Label handler, String caught) {
        if (EXHAUSTION_TYPES.contains(caught)) {
            exhaustionHandlers.add(handler);
        }
        mayHandleExhaustion |= caught == null || EXHAUSTION_TYPES.contains(caught);
        super.visitTryCatchBlock(start, end, handler, caught);
    }

    @Override
    public void visitLabel(Label label) {
        visitedLabels.add(label);
        atExhaustionHandler = exhaustionHandlers.contains(label);
        super.visitLabel(label);
    }

    @Override
    public void visitVarInsn(int opcode, int variable) {
        hookCaught(opcode == Opcodes.ASTORE);
        super.visitVarInsn(opcode, variable);
    }

    @Override
    public void visitInsn(int opcode) {
        hookCaught(opcode == Opcodes.POP);
        if (opcode == Opcodes.RETURN && method.equals("<clinit>")) {
            callHook("exitInitialiser", "()V");
        }
        super.visitInsn(opcode);
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
        if (visitedLabels.contains(target)) {
            callHook("loopIteration", "()V");
        }
        super.visitJumpInsn(opcode, target);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
        boolean isStaticField = opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC;
        String declarer = isStaticField ? instrumenter.classPath.declaringClass(owner, name) : null;
        if (isStaticField && declarer == null && (opcode == Opcodes.PUTSTATIC || !isSafeField(owner, name))) {
            hookUnsafeCall(owner, name);
        }
        HookInstrumenter.StaticRoot root =
                isStaticField ? instrumenter.staticFieldRoot(declarer, name) : instrumenter.enumStateRoot(owner);
        boolean initialisesOwnField =
                type.equals(isStaticField ? declarer : owner) && method.equals(isStaticField ? "<clinit>" : "<init>");
        if (root == null || initialisesOwnField) {
            super.visitFieldInsn(opcode, owner, name, descriptor);
        } else if (opcode == Opcodes.GETFIELD) {
            hookRead(Opcodes.DUP, root);
            super.visitFieldInsn(opcode, owner, name, descriptor);
        } else if (opcode == Opcodes.GETSTATIC) {
            super.visitFieldInsn(opcode, owner, name, descriptor);
            hookRead(root.primitive ? Opcodes.ACONST_NULL : Opcodes.DUP, root);
        } else {
            root.assignable = true;
            if (isStaticField) {
                // Reading the field first runs its class's initialiser, so that the hook can save the first value.
                super.visitFieldInsn(Opcodes.GETSTATIC, owner, name, descriptor);
                super.visitInsn(Type.getType(descriptor).getSize() == 2 ? Opcodes.POP2 : Opcodes.POP);
            }
            push(root.number);
            callHook("assigningRoot", "(I)V");
            super.visitFieldInsn(opcode, owner, name, descriptor);
        }
        if (declarer != null && !(declarer.equals(type) && isStatic)) {
            hookClassUse(declarer);
        }
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean onInterface) {
        hookUseOfText(instrumenter.classPath.unhookedTarget(owner, name, descriptor), name, descriptor);
        int arguments = ReflectiveCalls.argumentsOf(owner, name);
        if (arguments < 0) {
            hookCall(owner, name, descriptor);
        } else {
            for (int step : COPY_RECEIVER[arguments]) {
                super.visitInsn(step);
            }
            callHook("reflectiveCall", "(Ljava/lang/Object;)V");
        }
        super.visitMethodInsn(opcode, owner, name, descriptor, onInterface);
    }

    @Override
    public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
        hookUseOfText(bootstrap.getOwner(), name, descriptor);
        hookCall(bootstrap.getOwner(), bootstrap.getName(), bootstrap.getDesc());
        for (Object argument : arguments) {
            Handle target = argument instanceof Handle ? (Handle) argument : null;
            if (target != null && hookCall(target.getOwner(), target.getName(), target.getDesc())) {
                // The call happens later, in a class that the JVM generates and that has no hooks.
                instrumenter.classesWithUnhookedCalls.add(type);
            }
        }
        super.visitInvokeDynamicInsn(name, descriptor, bootstrap, arguments);
    }

    @Override
    public void visitMaxs(int stack, int locals) {
        super.visitMaxs(stack + 2, locals);
    }

    /** Adds the hook that a call needs, if it needs one. Returns whether it did. */
    private boolean hookCall(String owner, String name, String descriptor) {
        String target = instrumenter.classPath.unhookedTarget(owner, name, descriptor);
        if (target == null) {
            return false;
        }
        if (!JdkRules.isSafe(target, name, descriptor)) {
            hookUnsafeCall(target, name);
        } else if (JdkRules.isRandom(target, name, descriptor)) {
            callHook("randomCall", "()V");
        } else if (JdkRules.isNondeterministic(target, name)) {
            callHook("nondeterministicCall", "()V");
        } else {
            return false;
        }
        return true;
    }

    /** A handler around a call can learn that a text has filled the heap. The target is null if it has hooks itself. */
    private void hookUseOfText(String target, String name, String descriptor) {
        if (instrumenter.watchesTexts
                && (mayHandleExhaustion || target != null && !JdkRules.isBlindToText(target, name, descriptor))) {
            callHook("mayReadText", "()V");
        }
    }

    private static boolean isSafeField(String owner, String name) {
        return owner.equals("java/lang/System") ? !name.equals("in") : JdkRules.isSafe(owner);
    }

    private void hookCaught(boolean takesThrowable) {
        if (atExhaustionHandler && takesThrowable) {
            super.visitInsn(Opcodes.DUP);
            callHook("caught", "(Ljava/lang/Throwable;)V");
        }
        atExhaustionHandler = false;
    }

    private void hookClassUse(String used) {
        if (instrumenter.classPath.hasInitialiser(used)) {
            push(instrumenter.typeNumber(used));
            callHook("usingClass", "(I)V");
        }
    }

    /** @param pushValue the opcode that puts the hook's first argument on the stack */
    private void hookRead(int pushValue, HookInstrumenter.StaticRoot root) {
        super.visitInsn(pushValue);
        push(root.number);
        callHook("readRoot", "(Ljava/lang/Object;I)V");
    }

    private void hookUnsafeCall(String owner, String name) {
        super.visitLdcInsn(owner.replace('/', '.') + "." + name);
        callHook("unsafeCall", "(Ljava/lang/String;)V");
    }

    private void push(int number) {
        if (number <= Short.MAX_VALUE) {
            super.visitIntInsn(Opcodes.SIPUSH, number);
        } else {
            super.visitLdcInsn(number);
        }
    }

    private void callHook(String name, String descriptor) {
        super.visitMethodInsn(Opcodes.INVOKESTATIC, "java/joust/Hooks", name, descriptor, false);
    }
}
