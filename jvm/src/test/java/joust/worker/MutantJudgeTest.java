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
    private static final String UNLUCKY =
            "{'test':0,'used':true,'endless':false,'random':true,'message':'java.lang.AssertionError'}";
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
                    public void reflectsOnSubject() throws Exception {
                        assertEquals(6, Subject.class.getMethod("twice", int.class).invoke(null, 3));
                    }
                    public void reflectsOnFile() throws Exception {
                        java.io.File.class.getConstructor(String.class).newInstance("name");
                    }
                    public void reflectsOnStatic() throws Exception {
                        java.lang.reflect.Field tickets = Subject.class.getDeclaredField("tickets");
                        tickets.setAccessible(true);
                        tickets.setInt(null, 7);
                    }
                    int own;
                    public void reflectsOnInstance() throws Exception {
                        Suite.class.getDeclaredField("own").setInt(this, Subject.twice(3));
                        assertEquals(6, Suite.class.getDeclaredField("own").get(this));
                    }
                    public void wrapsOverflow() {
                        try { Subject.class.getMethod("depth", int.class).invoke(null, 2); }
                        catch (Exception e) { throw new AssertionError(); }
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

    private String search(String method, String operator) {
        int mutant = subject.mutant(method, operator);
        return json(judge.search(mutant, subject.infectionSites(mutant), false));
    }

    private static String ran(boolean inOrder, String... failures) {
        return "{'ran':{'in_order':" + inOrder + ",'failures':[" + String.join(",", failures)
                + "],'complete':true,'needs_control':false}}";
    }

    private static String failure(int test) {
        return "{'test':" + test + ",'used':true,'endless':false,'random':false,'message':''}";
    }

    private static String unsure(String reason, Integer exhaustedTest) {
        return "{'unsure':{'reason':'" + reason + "','spent':false,'exhausted':" + exhaustedTest + ",'overran':"
                + reason.contains("far longer") + "}}";
    }

    @Test
    void theFirstFailingTestIsTheKiller() throws IOException {
        plan("a_weak", "b_strong", "c_strong");
        assertEquals(ran(false, failure(1)), search("twice", "Math"));
        assertEquals(ran(false), json(judge.rerun(false)));
        assertEquals(ran(false, failure(1)), json(judge.rerun(true)));
    }

    @Test
    void aCallThroughReflectionIsAsSafeAsItsTarget() throws IOException {
        for (String test : List.of("reflectsOnSubject", "reflectsOnInstance")) {
            plan(test);
            assertEquals(ran(false, failure(0)), search("twice", "Math"));
        }
        plan("reflectsOnFile");
        assertEquals("{'unsuitable':'uses java.io.File.<init>'}", baseline);
        plan("reflectsOnStatic");
        assertEquals("{'unsuitable':'uses the field tickets by reflection'}", baseline);
    }

    @Test
    void anOverflowThatReflectionWrapsIsSeen() throws IOException {
        plan("wrapsOverflow");
        assertTrue(search("depth", "Math").contains("'exhausted':0"));
    }

    @Test
    void aMutantSurvivesTestsThatReachItAndPass() throws IOException {
        plan("a_weak");
        assertEquals(ran(false), search("twice", "Math"));
    }

    @Test
    void aFlakyTestKillsNothingAndTheSearchGoesOn() throws IOException {
        plan("a_weak", "b_strong", "c_strong");
        judge.discountedTests.set(1);
        assertEquals(ran(false, failure(2)), search("twice", "Math"));
    }

    @Test
    void allKillersCanBeListed() throws IOException {
        plan("a_weak", "b_strong", "c_strong");
        int mutant = subject.mutant("twice", "Math");
        assertEquals(ran(true, failure(1), failure(2)),
                json(judge.search(mutant, subject.infectionSites(mutant), true)));
        assertEquals(ran(true), json(judge.rerun(false)));
    }

    @Test
    void testsThatShareStateRunInOrderFromTheInitialState() throws IOException {
        plan("firstTicket", "secondTicket");
        assertEquals(ran(true, failure(1)), search("ticket", "Math"));
        assertEquals(ran(true), json(judge.rerun(false)));
        assertEquals(ran(true, failure(1)), json(judge.rerun(true)));
        assertEquals(ran(true), search("twice", "Math"));
    }

    @Test
    void aLoopThatReturnsToAStateKillsAsEndless() throws IOException {
        plan("loop");
        assertEquals(ran(false, failure(0).replace("'endless':false", "'endless':true")),
                search("next", "PrimitiveReturns"));
    }

    @Test
    void aLoopThatCountsTowardsAnOverflowIsLeftToANewJvm() throws IOException {
        plan("loop");
        assertEquals(unsure("a test runs far longer with the mutant", 0), search("next", "Math"));
    }

    @Test
    void aStackOverflowIsLeftToANewJvm() throws IOException {
        plan("recursion");
        assertEquals(unsure("a test runs out of stack or memory with the mutant", 0), search("depth", "Math"));
    }

    @Test
    void aStackOverflowIsSeenEvenIfTheTestCatchesIt() throws IOException {
        plan("hidesOverflow");
        assertEquals(unsure("a test runs out of stack or memory with the mutant", 0), search("depth", "Math"));
    }

    @Test
    void aRandomTestThatAlsoFailsInTheControlRunIsReportedWithItsMessage() throws IOException {
        plan("unlucky");
        System.setProperty("unlucky", "from now on");
        try {
            assertEquals(ran(false, UNLUCKY), search("twice", "Math"));
            assertEquals(ran(false, UNLUCKY), json(judge.rerun(false)));
        } finally {
            System.clearProperty("unlucky");
        }
    }

    @Test
    void aSurvivalOfATestThatReadsTheClockNeedsAControlRunOfThatTest() throws IOException {
        plan("a_weak", "unlucky");
        assertEquals(ran(false).replace("'needs_control':false", "'needs_control':true"), search("twice", "Math"));
        assertEquals(ran(false), json(judge.rerun(false)));
        System.setProperty("unlucky", "from now on");
        try {
            assertEquals(ran(false, UNLUCKY.replace("'test':0", "'test':1")), json(judge.rerun(false)));
        } finally {
            System.clearProperty("unlucky");
        }
    }

    @Test
    void aMutantThatLeadsToAnUnsafeCallIsUndecided() throws IOException {
        plan("noFile");
        assertEquals(unsure("uses java.io.File.<init>", null), search("maybeFile", "NegateConditionals"));
    }

    @Test
    void aSuiteThatMakesAnUnsafeCallIsUnsuitable() throws IOException {
        plan("file");
        assertEquals("{'unsuitable':'uses java.io.File.<init>'}", baseline);
    }

    @Test
    void aMutantInAStaticInitialiserIsUndecided() throws IOException {
        plan("limit");
        assertEquals(unsure("a static initialiser reaches the mutant", null), search("limit", "PrimitiveReturns"));
    }

    @Test
    void aMutantThatChangesConstantStateIsUndecidedAndHarmsNoLaterMutant() throws IOException {
        plan("limit", "noChange");
        assertEquals(unsure("the mutant changes static state that is otherwise constant", null),
                search("maybeChange", "NegateConditionals"));
        assertEquals(ran(false, failure(0)), search("firstLimit", "PrimitiveReturns"));
    }

    @Test
    void theBaselineNamesTheTestsThatReadTheClock() throws IOException {
        plan("a_weak", "clock");
        assertTrue(baseline.contains("'random_tests':[1]"), baseline);
    }
}
