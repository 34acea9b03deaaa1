package joust.worker;

import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Makes one method report its loops, its use of static state and its calls that reach beyond it. Adds no branch. */
final class MethodHooks extends MethodVisitor {
    private final Hooks hooks;
    private final String type;
    private final String method;
    private final Set<Label> passed = new HashSet<>();

    MethodHooks(Hooks hooks, String type, String method, MethodVisitor next) {
        super(Opcodes.ASM9, next);
        this.hooks = hooks;
        this.type = type;
        this.method = method;
    }

    @Override
    public void visitCode() {
        super.visitCode();
        if (method.equals("<clinit>")) {
            push(hooks.typeNumber(type));
            probe("initialising", "(I)V");
        }
    }

    @Override
    public void visitInsn(int opcode) {
        if (opcode == Opcodes.RETURN && method.equals("<clinit>")) {
            probe("initialised", "()V");
        }
        super.visitInsn(opcode);
    }

    @Override
    public void visitLabel(Label label) {
        passed.add(label);
        super.visitLabel(label);
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
        if (passed.contains(target)) {
            probe("loop", "()V");
        }
        super.visitJumpInsn(opcode, target);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
        boolean isStatic = opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC;
        Hooks.Root root = isStatic ? hooks.staticField(owner, name) : hooks.enumState(owner);
        if (isStatic && isJdk(owner) && (opcode == Opcodes.PUTSTATIC || owner.equals("java/lang/System") && name.equals("in"))) {
            escape(owner, name);
        }
        boolean building = owner.equals(type) && method.equals(isStatic ? "<clinit>" : "<init>");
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
            if (isStatic) {
                // Reading it first runs its class's initialiser, so that the value to be kept is there.
                super.visitFieldInsn(Opcodes.GETSTATIC, owner, name, descriptor);
                super.visitInsn(Type.getType(descriptor).getSize() == 2 ? Opcodes.POP2 : Opcodes.POP);
            }
            push(root.number);
            probe("assigning", "(I)V");
            super.visitFieldInsn(opcode, owner, name, descriptor);
        }
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean onInterface) {
        if (opcode == Opcodes.INVOKEVIRTUAL && JdkRules.isReflectiveCall(owner, name)) {
            copyReceiver(Type.getArgumentTypes(descriptor).length);
            probe("reflecting", "(Ljava/lang/Object;)V");
        } else {
            check(owner, name, descriptor);
        }
        super.visitMethodInsn(opcode, owner, name, descriptor, onInterface);
    }

    @Override
    public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
        check(bootstrap.getOwner(), bootstrap.getName(), bootstrap.getDesc());
        for (Object argument : arguments) {
            if (argument instanceof Handle) {
                check(((Handle) argument).getOwner(), ((Handle) argument).getName(), ((Handle) argument).getDesc());
            }
        }
        super.visitInvokeDynamicInsn(name, descriptor, bootstrap, arguments);
    }

    @Override
    public void visitMaxs(int stack, int locals) {
        super.visitMaxs(stack + 2, locals);
    }

    private void check(String owner, String name, String descriptor) {
        if (isJdk(owner) ? !JdkRules.isHarmless(owner, name, descriptor) : JdkRules.mayInheritHarm(name, descriptor)) {
            escape(owner, name);
        } else if (JdkRules.draws(owner, name, descriptor)) {
            probe("draw", "()V");
        } else if (JdkRules.isChancy(owner, name)) {
            probe("chance", "()V");
        }
    }

    private boolean isJdk(String owner) {
        return JdkRules.isJdk(owner) && hooks.path.outline(owner) == null;
    }

    /** Copies to the top of the stack the object that lies under up to two one-word arguments. */
    private void copyReceiver(int arguments) {
        int[][] moves = {{Opcodes.DUP}, {Opcodes.DUP2, Opcodes.POP}, {Opcodes.DUP2_X1, Opcodes.POP2, Opcodes.DUP_X2}};
        for (int move : moves[arguments]) {
            super.visitInsn(move);
        }
    }

    private void read(int pushValue, Hooks.Root root) {
        super.visitInsn(pushValue);
        push(root.number);
        probe("read", "(Ljava/lang/Object;I)V");
    }

    private void escape(String owner, String name) {
        super.visitLdcInsn(owner.replace('/', '.') + "." + name);
        probe("escaping", "(Ljava/lang/String;)V");
    }

    private void push(int number) {
        if (number <= Short.MAX_VALUE) {
            super.visitIntInsn(Opcodes.SIPUSH, number);
        } else {
            super.visitLdcInsn(number);
        }
    }

    private void probe(String name, String descriptor) {
        super.visitMethodInsn(Opcodes.INVOKESTATIC, "java/joust/Probes", name, descriptor, false);
    }
}
