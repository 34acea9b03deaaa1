package joust.worker;

import static joust.testing.Fixtures.json;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.joust.Probes;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import joust.mutator.MutatedSubject;
import joust.runner.PlannedClass;
import joust.testing.Fixtures;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the whole worker, with its hooks, on a small subject. Tests are numbered as they are given to {@link #plan}. */
class MutantJudgeTest {
    private static MutatedSubject subject;

    private MutantJudge judge;
    private String baseline;

    @BeforeAll
    static void mutate(@TempDir Path folder) throws IOException {
        subject = new MutatedSubject(folder, """
                static final int[] LIMITS = {limit()};
                static int tickets;
                static int limit() { return 5; }
                static long next(long value) { return value + 1; }
                public static int twice(int value) { return value * 2; }
                public static int ticket() { tickets = tickets + 1; return tickets; }
                public static void countTo(long end) { for (long at = 0; at != end; at = next(at)) {} }
                public static void maybeFile(boolean really) { if (really) { new java.io.File("name"); } }
                public static void maybeChange(boolean really) { if (really) { LIMITS[0] = 9; } }
                public static int firstLimit() { return LIMITS[0]; }
                public static int depth(int n) { return n == 0 ? 0 : depth(n - 1); }
                """);
        Fixtures.compile(subject.classes, """
                import static org.junit.Assert.assertEquals;
                public class Suite {
                    public void a_weak() { Subject.twice(3); }
                    public void b_strong() { assertEquals(6, Subject.twice(3)); }
                    public void c_strong() { assertEquals(8, Subject.twice(4)); }
                    public void firstTicket() { Subject.twice(Subject.ticket()); }
                    public void secondTicket() { assertEquals(2, Subject.ticket()); }
                    public void loop() { Subject.countTo(3); }
                    public void noFile() { Subject.maybeFile(false); }
                    public void file() { Subject.maybeFile(true); }
                    public void noChange() { Subject.maybeChange(false); }
                    public void limit() { assertEquals(5, Subject.firstLimit()); }
                    public void clock() { System.nanoTime(); }
                    public void recursion() { Subject.depth(2); }
                    public void hidesOverflow() {
                        try { Subject.depth(2); } catch (StackOverflowError e) { throw new AssertionError(); }
                    }
                    public void unlucky() {
                        Subject.twice((int) System.nanoTime());
                        if (System.getProperty("unlucky") != null) { throw new AssertionError(); }
                    }
                }
                """);
    }

    private void plan(String... tests) throws IOException {
        List<PlannedClass> plan = new ArrayList<>();
        PlannedClass.add(plan, "Suite", "by_name", List.of(tests));
        subject.activate(Probes.NO_MUTANT);
        ClassPath classPath = new ClassPath(List.of(subject.schema.toString(), subject.classes.toString()));
        judge = new MutantJudge(plan, classPath, 10_000, () -> {});
        baseline = json(judge.baseline());
    }

    private String verdict(String method, String operator) {
        int mutant = subject.mutant(method, operator);
        return json(judge.verdict(mutant, subject.infectionSites(mutant)));
    }

    private static String unsure(String reason, Integer exhaustedTest) {
        return "{'unsure':{'reason':'" + reason + "','spent':false,'exhausted':" + exhaustedTest + "}}";
    }

    @Test
    void theFirstFailingTestIsTheKiller() throws IOException {
        plan("a_weak", "b_strong", "c_strong");
        assertEquals("{'ran':{'in_order':false,'killer':1,'endless':false}}", verdict("twice", "Math"));
    }

    @Test
    void aMutantSurvivesTestsThatReachItAndPass() throws IOException {
        plan("a_weak");
        assertEquals("{'ran':{'in_order':false,'killer':null,'endless':false}}", verdict("twice", "Math"));
    }

    @Test
    void aFlakyTestKillsNothingAndTheSearchGoesOn() throws IOException {
        plan("a_weak", "b_strong", "c_strong");
        judge.discountedTests.set(1);
        assertEquals("{'ran':{'in_order':false,'killer':2,'endless':false}}", verdict("twice", "Math"));
    }

    @Test
    void allKillersCanBeListed() throws IOException {
        plan("a_weak", "b_strong", "c_strong");
        int mutant = subject.mutant("twice", "Math");
        assertEquals("{'killers':{'tests':[1,2],'complete':true}}",
                json(judge.killers(mutant, subject.infectionSites(mutant))));
    }

    @Test
    void testsThatShareStateRunInOrderFromTheInitialState() throws IOException {
        plan("firstTicket", "secondTicket");
        assertEquals("{'ran':{'in_order':true,'killer':1,'endless':false}}", verdict("ticket", "Math"));
        assertEquals("{'ran':{'in_order':true,'killer':null,'endless':false}}", verdict("twice", "Math"));
    }

    @Test
    void aLoopThatReturnsToAStateKillsAsEndless() throws IOException {
        plan("loop");
        assertEquals("{'ran':{'in_order':false,'killer':0,'endless':true}}", verdict("next", "PrimitiveReturns"));
    }

    @Test
    void aLoopThatCountsTowardsAnOverflowIsLeftToANewJvm() throws IOException {
        plan("loop");
        assertEquals(unsure("a test runs far longer with the mutant", 0), verdict("next", "Math"));
    }

    @Test
    void aStackOverflowIsLeftToANewJvm() throws IOException {
        plan("recursion");
        assertEquals(unsure("a test runs out of stack or memory with the mutant", 0), verdict("depth", "Math"));
    }

    @Test
    void aStackOverflowIsSeenEvenIfTheTestCatchesIt() throws IOException {
        plan("hidesOverflow");
        assertEquals(unsure("a test runs out of stack or memory with the mutant", 0), verdict("depth", "Math"));
    }

    @Test
    void aRandomTestThatAlsoFailsInTheControlRunIsFlaky() throws IOException {
        plan("unlucky");
        System.setProperty("unlucky", "from now on");
        try {
            assertEquals("{'flaky':{'test':0,'check':'fails_in_control','message':'java.lang.AssertionError'}}",
                    verdict("twice", "Math"));
        } finally {
            System.clearProperty("unlucky");
        }
    }

    @Test
    void aMutantThatLeadsToAnUnsafeCallIsUndecided() throws IOException {
        plan("noFile");
        assertEquals(unsure("uses java.io.File.<init>", null), verdict("maybeFile", "NegateConditionals"));
    }

    @Test
    void aSuiteThatMakesAnUnsafeCallIsUnsuitable() throws IOException {
        plan("file");
        assertEquals("{'unsuitable':'uses java.io.File.<init>'}", baseline);
    }

    @Test
    void aMutantInAStaticInitialiserIsUndecided() throws IOException {
        plan("limit");
        assertEquals(unsure("a static initialiser reaches the mutant", null), verdict("limit", "PrimitiveReturns"));
    }

    @Test
    void aMutantThatChangesConstantStateIsUndecidedAndHarmsNoLaterMutant() throws IOException {
        plan("limit", "noChange");
        assertEquals(unsure("the mutant changes static state that is otherwise constant", null),
                verdict("maybeChange", "NegateConditionals"));
        assertEquals("{'ran':{'in_order':false,'killer':0,'endless':false}}",
                verdict("firstLimit", "PrimitiveReturns"));
    }

    @Test
    void theBaselineNamesTheTestsThatReadTheClock() throws IOException {
        plan("a_weak", "clock");
        assertTrue(baseline.contains("'random_tests':[1]"), baseline);
    }
}
