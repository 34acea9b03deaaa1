package joust.worker;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Says which calls into the JDK and JUnit are safe for the worker. Their code has no hooks.
 *
 * <p>A <em>safe</em> call only computes. It touches no file, thread or setting of the JVM, never waits, and keeps state
 * only in objects that a {@link HeapSnapshot} sees. A call that is not listed here is unsafe, and sends the mutant to a
 * slower engine. So a missing entry costs time, but never gives a wrong verdict.
 */
final class JdkRules {
    private static final Set<String> SAFE_PACKAGES = words(
            "java/lang java/lang/annotation java/io java/math java/nio java/nio/charset java/text java/time",
            "java/time/chrono java/time/format java/time/temporal java/util java/util/function java/util/regex",
            "java/util/stream java/util/concurrent/atomic java/joust org/hamcrest org/hamcrest/core");

    /** Safe classes in other packages. */
    private static final Set<String> SAFE_CLASSES = words(
            "java/lang/invoke/LambdaMetafactory java/lang/invoke/StringConcatFactory java/lang/runtime/ObjectMethods",
            "java/lang/runtime/SwitchBootstraps java/lang/reflect/Array java/lang/reflect/Modifier",
            "java/lang/reflect/Type java/lang/reflect/ParameterizedType java/lang/reflect/TypeVariable",
            "java/lang/reflect/WildcardType java/lang/reflect/GenericArrayType java/lang/reflect/Member",
            "java/util/concurrent/ConcurrentHashMap java/util/concurrent/ConcurrentMap",
            "java/util/concurrent/CopyOnWriteArrayList java/util/concurrent/ThreadLocalRandom org/junit/Assert",
            "org/junit/Assume junit/framework/Assert");

    /** Classes in which only the named methods are safe. No constructor is named, so creating one is unsafe too. */
    private static final Map<String, Set<String>> ONLY_SAFE_METHODS = new HashMap<>();

    static {
        allowOnly("java/lang/System", "arraycopy currentTimeMillis nanoTime identityHashCode lineSeparator getProperty",
                "getSecurityManager");
        allowOnly("java/lang/Class",
                "forName getName getSimpleName getCanonicalName getTypeName toString isInstance cast",
                "isAssignableFrom isArray isPrimitive isInterface isEnum getComponentType getSuperclass getInterfaces",
                "getGenericSuperclass getGenericInterfaces getModifiers desiredAssertionStatus hashCode equals",
                "getMethod getMethods getDeclaredMethod getDeclaredMethods getConstructor getConstructors",
                "getDeclaredConstructor getDeclaredConstructors getField getFields getDeclaredField getDeclaredFields",
                "getEnclosingClass getDeclaringClass getTypeParameters isMemberClass isLocalClass isAnonymousClass",
                "isSynthetic isAnnotation asSubclass getClassLoader");
        // ReflectiveCalls has the methods that use a member.
        for (String type : words("AccessibleObject Executable Method Constructor Field")) {
            allowOnly("java/lang/reflect/" + type,
                    "getName getModifiers getDeclaringClass getType getReturnType getParameterTypes getParameterCount",
                    "getExceptionTypes getGenericType getGenericReturnType getGenericParameterTypes getTypeParameters",
                    "isVarArgs isBridge isSynthetic isEnumConstant isAccessible setAccessible toString equals hashCode");
        }
        allowOnly("java/lang/Thread", "currentThread getContextClassLoader");
        allowOnly("java/lang/ClassLoader", "loadClass");
        for (String type : words("java/lang/Runtime java/lang/ThreadGroup",
                "java/lang/ProcessBuilder java/lang/Process java/lang/ProcessHandle java/lang/SecurityManager",
                "java/lang/Module java/lang/ModuleLayer java/lang/Package java/lang/StackWalker java/lang/ClassValue",
                "java/lang/Compiler java/lang/IO java/io/File java/io/FileInputStream java/io/FileReader",
                "java/io/FileOutputStream java/io/FileWriter java/io/RandomAccessFile java/io/FileDescriptor",
                "java/io/Console java/io/ObjectInputStream java/io/ObjectOutputStream java/io/ObjectInputFilter$Config",
                "java/io/PipedInputStream java/io/PipedReader java/util/Timer java/util/ResourceBundle",
                "java/util/ServiceLoader java/util/WeakHashMap")) {
            allowOnly(type);
        }
    }

    /** Methods that are unsafe in every class. That includes the subject's classes, which may inherit them. */
    private static final Set<String> UNSAFE_METHODS = words(
            "setDefault checkError parallel parallelStream parallelSort parallelPrefix parallelSetAll allocateDirect",
            "intern wait finalize getStackTrace");

    /** Classes with constructors that open a file by its name. */
    private static final Set<String> PRINTERS = words("java/io/PrintStream java/io/PrintWriter java/util/Formatter");

    private static final Set<String> RANDOM_METHODS = words("currentTimeMillis nanoTime random randomUUID shuffle now");

    private static final Set<String> NONDETERMINISTIC_METHODS = words("identityHashCode hashCode instant millis");

    private static final Set<String> NONDETERMINISTIC_CLASSES =
            words("java/util/Date java/util/Calendar java/util/GregorianCalendar");

    /** Their methods reach no builder of text, unless they are given an object. */
    private static final Set<String> BLIND_CLASSES = words(
            "java/lang/String java/lang/Character java/lang/Integer java/lang/Long java/lang/Math java/io/Reader",
            "java/io/StringReader java/io/BufferedReader java/io/InputStream");

    private static final Set<String> TEXT_WRITERS = words(
            "java/lang/StringBuilder java/lang/StringBuffer java/lang/Appendable java/io/Writer java/io/StringWriter");

    private JdkRules() {}

    /** Whether a call can at most add to a StringBuilder or a StringBuffer, and learns nothing of what one holds. */
    static boolean isBlindToText(String type, String method, String descriptor) {
        String parameters = descriptor.substring(1, descriptor.indexOf(')'));
        boolean takesNoObject = !parameters.replace("Ljava/lang/String;", "").contains("L");
        if (TEXT_WRITERS.contains(type) && (method.equals("append") || method.equals("write"))) {
            return takesNoObject || parameters.equals("Ljava/lang/CharSequence;");
        }
        return takesNoObject && BLIND_CLASSES.contains(type) || type.startsWith("java/joust/");
    }

    /** Whether a safe call can give another result although no object has changed. */
    static boolean isNondeterministic(String type, String method) {
        return NONDETERMINISTIC_METHODS.contains(method) || NONDETERMINISTIC_CLASSES.contains(type);
    }

    /** Whether a safe call reads a random number or the clock. */
    static boolean isRandom(String type, String method, String descriptor) {
        boolean currentDate = (type.equals("java/util/Date") || type.endsWith("Calendar"))
                && (method.equals("getInstance") || method.equals("<init>") && descriptor.equals("()V"));
        return RANDOM_METHODS.contains(method) || type.endsWith("Random") || currentDate;
    }

    static boolean isSafe(String type, String method, String descriptor) {
        if (ONLY_SAFE_METHODS.containsKey(type)) {
            return ONLY_SAFE_METHODS.get(type).contains(method);
        }
        boolean opensFile =
                method.equals("<init>") && PRINTERS.contains(type) && descriptor.startsWith("(Ljava/lang/String;");
        // Arrays have only the methods of Object.
        return !opensFile && !isUnsafeMethod(method) && (type.startsWith("[") || isSafe(type));
    }

    /** Whether all methods of a class are safe, except for those that {@link #isUnsafeMethod} names. */
    static boolean isSafe(String type) {
        String outermost = type.indexOf('$') < 0 ? type : type.substring(0, type.indexOf('$'));
        String packageName = type.substring(0, Math.max(0, type.lastIndexOf('/')));
        return !ONLY_SAFE_METHODS.containsKey(type) && !ONLY_SAFE_METHODS.containsKey(outermost)
                && (SAFE_PACKAGES.contains(packageName) || SAFE_CLASSES.contains(outermost)
                        || type.startsWith("java") && type.endsWith("Exception"));
    }

    static boolean isUnsafeMethod(String method) {
        return UNSAFE_METHODS.contains(method);
    }

    private static void allowOnly(String type, String... methods) {
        ONLY_SAFE_METHODS.put(type, words(methods));
    }

    private static Set<String> words(String... lines) {
        return new HashSet<>(Arrays.asList(String.join(" ", lines).split(" ")));
    }
}
