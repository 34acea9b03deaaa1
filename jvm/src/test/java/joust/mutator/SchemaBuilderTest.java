package joust.mutator;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.joust.Probes;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import joust.mutator.MutatedSubject.Mutant;
import joust.testing.Fixtures;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compares the schema with the original class and with PIT's own class files, on a grid of inputs. */
class SchemaBuilderTest {
    /** Every public method takes two ints. No mutant can make a loop endless. */
    private static final String MEMBERS = """
            public static StringBuilder log = new StringBuilder();
            static void note(int value) { log.append(value); }
            static void note(int first, int second) { log.append(first).append(second); }

            public static boolean less(int a, int b) { return a < b; }
            public static int sign(int a, int b) { if (a > 0) { return 1; } return a >= b ? 0 : -b; }
            public static int sum(int a, int b) { return a + b; }
            public static int product(int a, int b) { return a * b; }
            public static int bits(int a, int b) { return (a << b) ^ (a % b) | (b >> 1 & a); }
            public static long wide(int a, int b) { long x = a; return (x - b) / b; }
            public static double ratio(int a, int b) { return (double) a / b; }
            public static float scale(int a, int b) { return (float) a * b; }
            public static String text(int a, int b) { return a == b ? "" : "differs"; }
            public static Object nullable(int a, int b) {
                Object found = a == 0 ? null : "some";
                if (found != null && b > 1 || a == 2) { note(b); }
                return found;
            }
            public static int count(int a, int b) {
                int count = 0;
                for (int value : new int[] {a, b, 1}) {
                    if (value > 0) { count++; }
                }
                return count;
            }
            public static int cleanUp(int a, int b) {
                try {
                    return a / b;
                } finally {
                    note(a, 1 / b);
                }
            }
            public static void choose(int a, int b) {
                switch (a) {
                    case 0: note(b - 1); break;
                    case 1: note(-b);
                    default: note(7);
                }
            }
            """;
    private static final int[] VALUES = {-2, 0, 1, 2, 5};

    private record Input(int a, int b) {}

    private static final List<Input> INPUTS = new ArrayList<>();
    private static final List<Class<?>> PIT_CLASSES = new ArrayList<>();
    private static MutatedSubject subject;
    private static List<Mutant> mutants;
    private static Class<?> original;
    private static Class<?> schema;

    @BeforeAll
    static void mutate(@TempDir Path folder) throws Exception {
        subject = new MutatedSubject(folder, MEMBERS);
        mutants = subject.list.mutants();
        original = Fixtures.load(subject.classes, "Subject");
        schema = subject.loadSchema();
        Pit pit = new Pit(List.of(subject.classes.toString()), List.of("Subject"));
        pit.mutants().forEach(mutant -> PIT_CLASSES.add(Fixtures.define(pit.mutated(mutant))));
        for (int a : VALUES) {
            for (int b : VALUES) {
                INPUTS.add(new Input(a, b));
            }
        }
    }

    /** The result or the class of the exception, and the side effects. */
    private static String outcome(Class<?> type, String method, Input input) throws ReflectiveOperationException {
        StringBuilder log = new StringBuilder();
        type.getField("log").set(null, log);
        Object result = Fixtures.call(type, method, input.a, input.b);
        return (result instanceof Throwable ? result.getClass() : result) + " after " + log;
    }

    private static List<String> methods() {
        return mutants.stream().map(Mutant::method).distinct().toList();
    }

    private static boolean infects(String method, String operator, int a, int b) throws Exception {
        subject.activate(Probes.NO_MUTANT);
        Fixtures.call(schema, method, a, b);
        Mutant mutant = mutants.get(subject.mutant(method, operator));
        assertTrue(MutatedSubject.reachedAny(mutant.sites()));
        return MutatedSubject.reachedAny(mutant.infections());
    }

    @Test
    void everyDefaultOperatorGetsASwitch() {
        assertEquals(
                Set.of("ConditionalsBoundaryMutator", "EmptyObjectReturnValsMutator", "BooleanTrueReturnValsMutator",
                        "IncrementsMutator", "InvertNegsMutator", "MathMutator", "NegateConditionalsMutator",
                        "NullReturnValsMutator", "PrimitiveReturnsMutator", "VoidMethodCallMutator"),
                mutants.stream().map(Mutant::operator).collect(Collectors.toSet()));
        assertTrue(mutants.stream().allMatch(Mutant::switched));
    }

    @Test
    void withoutAMutantTheSchemaBehavesAsTheOriginal() throws Exception {
        subject.activate(Probes.NO_MUTANT);
        for (String method : methods()) {
            for (Input input : INPUTS) {
                assertEquals(outcome(original, method, input), outcome(schema, method, input), method + input);
            }
        }
    }

    @Test
    void withAMutantTheSchemaBehavesAsPitsClassFile() throws Exception {
        for (int number = 0; number < mutants.size(); number++) {
            subject.activate(number);
            for (String method : methods()) {
                for (Input input : INPUTS) {
                    assertEquals(outcome(PIT_CLASSES.get(number), method, input), outcome(schema, method, input),
                            mutants.get(number) + " in " + method + input);
                }
            }
        }
    }

    @Test
    void aMutantThatDoesNotInfectChangesNothing() throws Exception {
        int uninfected = 0;
        for (int number = 0; number < mutants.size(); number++) {
            Mutant mutant = mutants.get(number);
            for (Input input : INPUTS) {
                subject.activate(Probes.NO_MUTANT);
                String usual = outcome(schema, mutant.method(), input);
                if (!MutatedSubject.reachedAny(mutant.infections())) {
                    uninfected++;
                    assertEquals(usual, outcome(PIT_CLASSES.get(number), mutant.method(), input), mutant + " " + input);
                }
            }
        }
        assertTrue(uninfected > 0);
    }

    @Test
    void aBoundaryMutantInfectsOnlyWhereTheOperandsAreEqual() throws Exception {
        assertTrue(infects("less", "ConditionalsBoundary", 2, 2));
        assertFalse(infects("less", "ConditionalsBoundary", 1, 2));
        assertFalse(infects("less", "ConditionalsBoundary", 3, 2));
    }

    @Test
    void anArithmeticMutantDoesNotInfectWithANeutralOperand() throws Exception {
        assertFalse(infects("sum", "Math", 5, 0));
        assertTrue(infects("sum", "Math", 0, 5));
        assertFalse(infects("product", "Math", 5, 1));
        assertTrue(infects("product", "Math", 5, 0));
    }

    @Test
    void aReturnMutantInfectsUnlessTheValueHasTheSameBits() throws Exception {
        assertFalse(infects("ratio", "PrimitiveReturns", 0, 1));
        assertTrue(infects("ratio", "PrimitiveReturns", 0, -1), "-0.0 is not 0.0");
    }

    @Test
    void aMutantInAFinallyBlockHasASiteInEachCopyOfTheBlock() {
        assertEquals(2, mutants.get(subject.mutant("cleanUp", "VoidMethodCall")).sites().length);
    }

    @Test
    void theSchemaSetsTheSameCoverageProbesAsJacocoAlone() throws Exception {
        Class<?> covered = Fixtures.load(subject.output.resolve("coverage"), "Subject");
        subject.activate(Probes.NO_MUTANT);
        // This runs the static initialisers, whose probes would otherwise be set in the first comparison.
        outcome(covered, "sum", INPUTS.get(0));
        outcome(schema, "sum", INPUTS.get(0));
        for (String method : methods()) {
            for (Input input : INPUTS) {
                subject.activate(Probes.NO_MUTANT);
                outcome(covered, method, input);
                boolean[] expected = Probes.coverage[0];
                subject.activate(Probes.NO_MUTANT);
                outcome(schema, method, input);
                assertArrayEquals(expected, Probes.coverage[0], method + input);
            }
        }
    }

    @Test
    void theSchemaGainsNoFieldAndNoMethod() {
        assertEquals(members(original), members(schema));
    }

    private static Set<String> members(Class<?> type) {
        return Stream.concat(Arrays.stream(type.getDeclaredFields()), Arrays.stream(type.getDeclaredMethods()))
                .map(Object::toString).collect(Collectors.toSet());
    }

    @Test
    void aMutantsOwnClassFileReportsExactlyWhenItsInstructionIsReached() throws Exception {
        for (int number = 0; number < mutants.size(); number++) {
            Mutant mutant = mutants.get(number);
            Class<?> reporting = subject.loadMutant(number);
            for (Input input : INPUTS) {
                subject.activate(number);
                assertEquals(outcome(schema, mutant.method(), input), outcome(reporting, mutant.method(), input));
                assertEquals(MutatedSubject.reachedAny(mutant.sites()), Probes.reached[subject.list.ownSite()],
                        mutant + " " + input);
            }
        }
    }

    @Test
    void aMethodWithNoRoomForSwitchesReportsItsEntryAndLeavesTheOthersSwitched(@TempDir Path folder) throws Exception {
        // Each assignment takes 6 of a method's 65,535 bytes.
        MutatedSubject large = new MutatedSubject(folder, "static int x, y;"
                + "public static int huge(int a) {" + "x = y;".repeat(10_910) + "return a * a + a; }"
                + "public static int small(int a) { return a; }");
        Mutant unswitched = large.list.mutants().get(large.mutant("huge", "PrimitiveReturns"));
        assertFalse(unswitched.switched());
        large.activate(large.mutant("small", "PrimitiveReturns"));
        assertEquals(0, Fixtures.call(large.loadSchema(), "small", 3));
        assertFalse(MutatedSubject.reachedAny(unswitched.infections()));
        assertEquals(12, Fixtures.call(large.loadSchema(), "huge", 3));
        assertTrue(MutatedSubject.reachedAny(unswitched.infections()));
    }
}
