package joust.worker;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

/** Tests the rules for calls into the JDK. A call that is wrongly called safe can give a wrong verdict. */
class JdkRulesTest {
    /** @param call as {@code internal/Name.method} */
    private static boolean isSafe(String call) {
        return JdkRules.isSafe(call.split("\\.")[0], call.split("\\.")[1], "()V");
    }

    @Test
    void callsThatOnlyComputeAreSafe() {
        for (String call : new String[] {
                "java/lang/Math.max", "java/util/Map$Entry.getKey", "java/lang/System.arraycopy", "[I.clone",
                "java/util/concurrent/ConcurrentHashMap$KeySetView.add", "java/sql/SQLException.<init>"}) {
            assertTrue(isSafe(call), call);
        }
    }

    @Test
    void filesThreadsAndSettingsAreUnsafeEvenInASafePackage() {
        for (String call : new String[] {
                "java/io/File.exists", "java/lang/Thread.start", "java/lang/System.setProperty",
                "java/lang/reflect/Field.set", "java/util/Locale.setDefault", "java/util/List.parallelStream",
                "java/lang/Object.wait", "java/lang/ProcessBuilder$Redirect.to"}) {
            assertFalse(isSafe(call), call);
        }
    }

    @Test
    void anUnlistedPackageIsUnsafeEvenBelowAListedOne() {
        assertFalse(isSafe("java/nio/file/Files.size"));
        assertFalse(isSafe("java/util/concurrent/Executors.newCachedThreadPool"));
        assertFalse(isSafe("com/example/OwnException.<init>"));
    }

    @Test
    void aPrinterIsUnsafeOnlyWhenItOpensAFileByName() {
        assertFalse(JdkRules.isSafe("java/io/PrintWriter", "<init>", "(Ljava/lang/String;)V"));
        assertTrue(JdkRules.isSafe("java/io/PrintWriter", "<init>", "(Ljava/io/Writer;)V"));
        assertTrue(JdkRules.isSafe("java/io/PrintWriter", "print", "(Ljava/lang/String;)V"));
    }

    @Test
    void theClockIsRandomButAGivenDateIsNot() {
        assertTrue(JdkRules.isRandom("java/util/Date", "<init>", "()V"));
        assertTrue(JdkRules.isRandom("java/time/Instant", "now", "()Ljava/time/Instant;"));
        assertTrue(JdkRules.isRandom("java/util/SplittableRandom", "nextInt", "()I"));
        assertFalse(JdkRules.isRandom("java/util/Date", "<init>", "(J)V"));
    }

    @Test
    void aHashCodeIsNondeterministicButNotRandom() {
        assertTrue(JdkRules.isNondeterministic("java/lang/Object", "hashCode"));
        assertFalse(JdkRules.isRandom("java/lang/Object", "hashCode", "()I"));
        assertFalse(JdkRules.isNondeterministic("java/lang/String", "length"));
    }
}
