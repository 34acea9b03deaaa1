package joust.worker;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Which calls into the JDK leave nothing behind in the JVM, the files or other threads.
 *
 * <p>Whatever is not listed as harmless is not: a gap here costs time, never a verdict.
 */
final class JdkRules {
    private static final Set<String> PACKAGES = words(
            "java/lang java/lang/annotation java/lang/ref java/lang/reflect java/io java/math java/nio java/nio/charset",
            "java/text java/time java/time/chrono java/time/format java/time/temporal java/util java/util/function",
            "java/util/regex java/util/stream java/util/zip java/util/concurrent/atomic java/util/concurrent/locks",
            "java/awt/geom javax/xml/namespace javax/xml/datatype javax/xml/parsers org/w3c/dom org/xml/sax",
            "org/xml/sax/helpers");

    /** Harmless classes of other packages. */
    private static final Set<String> CLASSES = words(
            "java/lang/invoke/LambdaMetafactory java/lang/invoke/StringConcatFactory java/lang/runtime/ObjectMethods",
            "java/lang/runtime/SwitchBootstraps java/net/URI java/net/URLDecoder java/net/URLEncoder java/sql/Date",
            "java/sql/Time java/sql/Timestamp java/security/AccessController java/security/MessageDigest",
            "java/security/SecureRandom java/beans/BeanInfo java/beans/PropertyDescriptor java/beans/FeatureDescriptor",
            "java/beans/IndexedPropertyDescriptor java/beans/PropertyChangeSupport java/beans/PropertyChangeEvent",
            "java/util/logging/Level java/awt/Point java/awt/Dimension java/awt/Rectangle java/awt/Color");

    private static final Set<String> CONCURRENT = words(
            "ArrayBlockingQueue BlockingDeque BlockingQueue Callable ConcurrentHashMap ConcurrentHashMap$KeySetView",
            "ConcurrentLinkedDeque ConcurrentLinkedQueue ConcurrentMap ConcurrentNavigableMap ConcurrentSkipListMap",
            "ConcurrentSkipListSet CopyOnWriteArrayList CopyOnWriteArraySet CountDownLatch LinkedBlockingDeque",
            "LinkedBlockingQueue PriorityBlockingQueue Semaphore ThreadLocalRandom TimeUnit");

    /** Classes of which only the named methods are harmless. */
    private static final Map<String, Set<String>> ONLY = new HashMap<>();

    static {
        only("java/lang/System", "arraycopy currentTimeMillis nanoTime identityHashCode lineSeparator getProperty",
                "getSecurityManager getenv");
        only("java/lang/Runtime", "getRuntime availableProcessors");
        only("java/lang/Thread", "currentThread getContextClassLoader holdsLock isInterrupted interrupted sleep yield");
        only("java/lang/ClassLoader", "loadClass getResource getResourceAsStream getResources");
        only("java/io/File", "<init> getName getPath getAbsolutePath getParent getParentFile exists isFile isDirectory",
                "canRead length toString equals hashCode compareTo isAbsolute");
        only("java/net/URL", "<init> toString toExternalForm getProtocol getHost getPort getPath getFile getQuery");
        only("java/beans/Introspector", "getBeanInfo decapitalize");
        only("java/util/logging/Logger", "getLogger isLoggable log logp finest finer fine config info warning severe");
        only("java/lang/reflect/Field", "getName getType getGenericType getModifiers getDeclaringClass isSynthetic",
                "isEnumConstant isAccessible getAnnotation isAnnotationPresent toString equals hashCode");
        for (String type : words("java/lang/ProcessBuilder java/lang/Process java/lang/ProcessHandle java/lang/ThreadGroup",
                "java/lang/SecurityManager java/lang/Module java/lang/ModuleLayer java/lang/Package java/lang/StackWalker",
                "java/lang/ClassValue java/lang/ref/Cleaner java/io/FileOutputStream java/io/FileWriter",
                "java/io/RandomAccessFile java/io/FileDescriptor java/io/Console java/io/ObjectInputFilter$Config",
                "java/util/Timer java/util/zip/ZipFile java/util/concurrent/locks/LockSupport")) {
            only(type);
        }
    }

    /** Methods that reach beyond their object, in whichever class. */
    private static final Set<String> METHODS = words(
            "setDefault clearCache checkError parallel parallelStream parallelSort parallelPrefix parallelSetAll",
            "getProtectionDomain getModule allocateDirect setAccessible trySetAccessible");

    /** Classes with constructors that open a file by its name. */
    private static final Set<String> PRINTERS = words("java/io/PrintStream java/io/PrintWriter java/util/Formatter");

    private static final Set<String> DRAWING_METHODS = words("currentTimeMillis nanoTime random randomUUID shuffle now");

    private static final Set<String> CHANCY_METHODS = words(
            "identityHashCode hashCode instant millis sleep wait yield interrupted isInterrupted await tryAcquire tryLock");

    private static final Set<String> CHANCY_CLASSES = words(
            "java/util/Date java/util/Calendar java/util/GregorianCalendar java/util/concurrent/TimeUnit java/io/File");

    private JdkRules() {}

    /** Whether a harmless call can give another result although no object has changed. */
    static boolean isChancy(String type, String method) {
        return isJdk(type) && (CHANCY_METHODS.contains(method) || CHANCY_CLASSES.contains(type) || type.startsWith("java/lang/ref/"));
    }

    /** Whether a harmless call reads a random number or the clock. */
    static boolean draws(String type, String method, String descriptor) {
        boolean today = (type.equals("java/util/Date") || type.endsWith("Calendar"))
                && (method.equals("getInstance") || method.equals("<init>") && descriptor.equals("()V"));
        return isJdk(type) && (DRAWING_METHODS.contains(method) || type.endsWith("Random") || today);
    }

    static boolean isJdk(String type) {
        return type.startsWith("java/") || type.startsWith("javax/") || type.startsWith("jdk/") || type.startsWith("sun/")
                || type.startsWith("com/sun/") || type.startsWith("org/w3c/") || type.startsWith("org/xml/")
                || type.startsWith("org/ietf/") || type.startsWith("org/omg/");
    }

    static boolean isHarmless(String type, String method, String descriptor) {
        if (ONLY.containsKey(type)) {
            return ONLY.get(type).contains(method);
        }
        boolean opensFile = method.equals("<init>") && PRINTERS.contains(type)
                && (descriptor.startsWith("(Ljava/lang/String;") || descriptor.startsWith("(Ljava/io/File;"));
        if (opensFile || METHODS.contains(method) || isReflectiveCall(type, method)) {
            return false;
        }
        int slash = type.lastIndexOf('/');
        String home = type.substring(0, slash);
        return PACKAGES.contains(home) || CLASSES.contains(type) || home.equals("java/joust") || type.endsWith("Exception")
                || home.equals("java/util/concurrent") && CONCURRENT.contains(type.substring(slash + 1));
    }

    /**
     * Whether a call on a class of the subject's may be one of the above, inherited from the JDK, or one of
     * JUnit 5's that set a clock against the test.
     */
    static boolean mayInheritHarm(String method, String descriptor) {
        return method.equals("parallelStream") || method.equals("clearCache") || method.startsWith("assertTimeout")
                || method.equals("setDefault") && descriptor.equals("(Ljava/util/TimeZone;)V");
    }

    /** Calls that are as harmless as the member on which they are made. */
    static boolean isReflectiveCall(String type, String method) {
        switch (method) {
            case "invoke":
                return type.equals("java/lang/reflect/Method");
            case "newInstance":
                return type.equals("java/lang/reflect/Constructor") || type.equals("java/lang/Class");
            case "get":
            case "set":
                return type.equals("java/lang/reflect/Field");
            case "setAccessible":
                return type.startsWith("java/lang/reflect/");
            default:
                return false;
        }
    }

    private static void only(String type, String... methods) {
        ONLY.put(type, words(methods));
    }

    private static Set<String> words(String... lines) {
        return new HashSet<>(Arrays.asList(String.join(" ", lines).split(" ")));
    }
}
