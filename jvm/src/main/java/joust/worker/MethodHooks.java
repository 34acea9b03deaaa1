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

/** Makes one method report its loops, its use of static state and its calls that reach beyond it. Adds no branch. */
final class MethodHooks extends MethodVisitor {
    /** What a handler must catch to hide that the stack or the heap has run out. */
    private static final List<String> EXHAUSTION = Arrays.asList(
            "java/lang/Throwable", "java/lang/Error", "java/lang/VirtualMachineError", "java/lang/StackOverflowError",
            "java/lang/OutOfMemoryError");

    private final Hooks hooks;
    private final String type;
    private final String method;
    private final boolean isStatic;
    private final Set<Label> passed = new HashSet<>();
    private final Set<Label> wideHandlers = new HashSet<>();
    /** Whether such a handler begins with the next instruction, which javac makes an ASTORE or a POP. */
    private boolean atWideHandler;

    MethodHooks(Hooks hooks, String type, int access, String method, MethodVisitor next) {
        super(Opcodes.ASM9, next);
        this.hooks = hooks;
        this.type = type;
        this.method = method;
        isStatic = (access & Opcodes.ACC_STATIC) != 0;
    }

    @Override
    public void visitCode() {
        super.visitCode();
        if (method.equals("<clinit>")) {
            push(hooks.typeNumber(type));
            hook("initialising", "(I)V");
        } else if (isStatic || method.equals("<init>")) {
            using(type);
        }
        if (method.equals("<init>") && hooks.path.hasFinalizer(type)) {
            escape(type, "finalize");
        }
    }

    @Override
    public void visitTryCatchBlock(Label start, Label end, Label handler, String caught) {
        if (EXHAUSTION.contains(caught)) {
            wideHandlers.add(handler);
        }
        super.visitTryCatchBlock(start, end, handler, caught);
    }

    @Override
    public void visitLabel(Label label) {
        passed.add(label);
        atWideHandler = wideHandlers.contains(label);
        super.visitLabel(label);
    }

    @Override
    public void visitVarInsn(int opcode, int variable) {
        showCaught(opcode == Opcodes.ASTORE);
        super.visitVarInsn(opcode, variable);
    }

    @Override
    public void visitInsn(int opcode) {
        showCaught(opcode == Opcodes.POP);
        if (opcode == Opcodes.RETURN && method.equals("<clinit>")) {
            hook("initialised", "()V");
        }
        super.visitInsn(opcode);
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
        if (passed.contains(target)) {
            hook("loop", "()V");
        }
        super.visitJumpInsn(opcode, target);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
        boolean onClass = opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC;
        String declarer = onClass ? hooks.path.declarer(owner, name) : null;
        if (onClass && declarer == null && (opcode == Opcodes.PUTSTATIC || !isHarmlessField(owner, name))) {
            escape(owner, name);
        }
        Hooks.Root root = onClass ? hooks.staticField(declarer, name) : hooks.enumState(owner);
        boolean building = type.equals(onClass ? declarer : owner) && method.equals(onClass ? "<clinit>" : "<init>");
        if (root == null || building) {
            super.visitFieldInsn(opcode, owner, name, descriptor);
        } else if (opcode == Opcodes.GETFIELD) {
            read(Opcodes.DUP, root);
            super.visitFieldInsn(opcode, owner, name, descriptor);
        } else if (opcode == Opcodes.GETSTATIC) {
            super.visitFieldInsn(opcode, owner, name, descriptor);
            read(root.primitive ? Opcodes.ACONST_NULL : Opcodes.DUP, root);
        } else {
            root.assignable = true;
            if (onClass) {
                // Reading it first runs its class's initialiser, so that the value to be kept is there.
                super.visitFieldInsn(Opcodes.GETSTATIC, owner, name, descriptor);
                super.visitInsn(Type.getType(descriptor).getSize() == 2 ? Opcodes.POP2 : Opcodes.POP);
            }
            push(root.number);
            hook("assigning", "(I)V");
            super.visitFieldInsn(opcode, owner, name, descriptor);
        }
        if (declarer != null && !(declarer.equals(type) && isStatic)) {
            using(declarer);
        }
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean onInterface) {
        check(owner, name, descriptor);
        super.visitMethodInsn(opcode, owner, name, descriptor, onInterface);
    }

    @Override
    public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
        check(bootstrap.getOwner(), bootstrap.getName(), bootstrap.getDesc());
        for (Object argument : arguments) {
            Handle target = argument instanceof Handle ? (Handle) argument : null;
            if (target != null && check(target.getOwner(), target.getName(), target.getDesc())) {
                // The call itself comes later, from code that the JVM makes and that has no hooks.
                hooks.hostsOfUnseenCalls.add(type);
            }
        }
        super.visitInvokeDynamicInsn(name, descriptor, bootstrap, arguments);
    }

    @Override
    public void visitMaxs(int stack, int locals) {
        super.visitMaxs(stack + 2, locals);
    }

    /** Returns whether the call needed a hook. */
    private boolean check(String owner, String name, String descriptor) {
        String outside = hooks.path.unhookedTarget(owner, name, descriptor);
        if (outside == null) {
            return false;
        }
        if (!JdkRules.isHarmless(outside, name, descriptor)) {
            escape(outside, name);
        } else if (JdkRules.draws(outside, name, descriptor)) {
            hook("draw", "()V");
        } else if (JdkRules.isChancy(outside, name)) {
            hook("chance", "()V");
        } else {
            return false;
        }
        return true;
    }

    private static boolean isHarmlessField(String owner, String name) {
        return owner.equals("java/lang/System") ? !name.equals("in") : JdkRules.isHarmless(owner);
    }

    private void showCaught(boolean takesIt) {
        if (atWideHandler && takesIt) {
            super.visitInsn(Opcodes.DUP);
            hook("caught", "(Ljava/lang/Throwable;)V");
        }
        atWideHandler = false;
    }

    private void using(String used) {
        if (hooks.path.hasInitialiser(used)) {
            push(hooks.typeNumber(used));
            hook("using", "(I)V");
        }
    }

    private void read(int pushValue, Hooks.Root root) {
        super.visitInsn(pushValue);
        push(root.number);
        hook("read", "(Ljava/lang/Object;I)V");
    }

    private void escape(String owner, String name) {
        super.visitLdcInsn(owner.replace('/', '.') + "." + name);
        hook("escaping", "(Ljava/lang/String;)V");
    }

    private void push(int number) {
        if (number <= Short.MAX_VALUE) {
            super.visitIntInsn(Opcodes.SIPUSH, number);
        } else {
            super.visitLdcInsn(number);
        }
    }

    private void hook(String name, String descriptor) {
        super.visitMethodInsn(Opcodes.INVOKESTATIC, "java/joust/Hooked", name, descriptor, false);
    }
}
