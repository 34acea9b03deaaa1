package joust.worker;

import java.joust.Hooks;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.objectweb.asm.Type;

/** Judges a call through reflection when it happens, as the same call would be judged if the code made it directly. */
final class ReflectiveCalls {
    private ReflectiveCalls() {}

    /** How many arguments lie above the receiver, each in one slot of the stack. -1 for any other call. */
    static int argumentsOf(String type, String method) {
        switch (type + "." + method) {
            case "java/lang/Class.newInstance":
                return 0;
            case "java/lang/reflect/Constructor.newInstance":
                return 1;
            case "java/lang/reflect/Method.invoke":
                return 2;
            default:
                if (!type.equals("java/lang/reflect/Field")) {
                    return -1;
                }
                return method.matches("get(|Boolean|Byte|Char|Short|Int|Long|Float|Double)") ? 1
                        : method.matches("set(|Boolean|Byte|Char|Short|Int|Float)") ? 2 : -1;
        }
    }

    /** Tells the listener what the hooks of a direct call would. */
    static void check(Object receiver, HookInstrumenter instrumenter, Hooks.Listener listener) {
        if (receiver instanceof Class) {
            checkCall((Class<?>) receiver, "<init>", "()V", instrumenter, listener);
        } else if (receiver instanceof Constructor) {
            Constructor<?> target = (Constructor<?>) receiver;
            checkCall(target.getDeclaringClass(), "<init>", Type.getConstructorDescriptor(target), instrumenter,
                    listener);
        } else if (receiver instanceof Method) {
            Method target = (Method) receiver;
            checkCall(target.getDeclaringClass(), target.getName(), Type.getMethodDescriptor(target), instrumenter,
                    listener);
        } else if (receiver instanceof Field && !isOrdinary((Field) receiver, instrumenter)) {
            listener.unsafeCall("the field " + ((Field) receiver).getName() + " by reflection");
        }
    }

    /** Static state and that of enums is watched by hooks at each use, and the JDK's objects may hold caches. */
    private static boolean isOrdinary(Field field, HookInstrumenter instrumenter) {
        Class<?> owner = field.getDeclaringClass();
        return !Modifier.isStatic(field.getModifiers()) && !Enum.class.isAssignableFrom(owner)
                && instrumenter.classPath.declarations(Type.getInternalName(owner)) != null;
    }

    private static void checkCall(
            Class<?> owner, String name, String descriptor, HookInstrumenter instrumenter, Hooks.Listener listener) {
        String target = instrumenter.classPath.unhookedTarget(Type.getInternalName(owner), name, descriptor);
        if (target == null) {
            return;
        }
        if (!JdkRules.isSafe(target, name, descriptor)) {
            listener.unsafeCall(target.replace('/', '.') + "." + name);
        } else if (JdkRules.isRandom(target, name, descriptor)) {
            listener.randomCall();
        } else if (JdkRules.isNondeterministic(target, name)) {
            listener.nondeterministicCall();
        }
    }
}
