package joust.runner;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.runner.Description;

/** Tests how JUnit's descriptions are traced to planned tests, also through {@link RowNames}. */
class PlannedClassTest {
    /** It is never run. */
    public static class Rows {
        @org.junit.Test
        public void add() {}

        @org.junit.Test
        public void addAll() {}

        public void helper() {}
    }

    private static Description row(String name) {
        return Description.createTestDescription(Rows.class, name);
    }

    private static Description group(String name, Description... children) {
        Description group = Description.createSuiteDescription(name);
        List.of(children).forEach(group::addChild);
        return group;
    }

    private static PlannedClass secondClass() {
        List<PlannedClass> plan = new ArrayList<>();
        PlannedClass.add(plan, "First", "junit", List.of("one", "two"));
        PlannedClass.add(plan, Rows.class.getName(), "junit", List.of("add"));
        return plan.get(1);
    }

    @Test
    void testsAreNumberedAcrossClassesAndAllRowsShareANumber() {
        assertEquals(2, secondClass().testNumber(row("add")));
        assertEquals(2, secondClass().testNumber(row("add[3: x=1]")));
    }

    @Test
    void onlyPlannedTestsAndTheirGroupsRun() {
        assertTrue(secondClass().shouldRun(group("[0]", row("add[0]"))));
        assertTrue(secondClass().shouldRun(row("add[0]")));
        assertFalse(secondClass().shouldRun(row("addAll")));
    }

    @Test
    void aRowBelongsToTheFirstTestMethodThatItNames() {
        Description row = row("[1] helper, addAll then add");
        assertEquals("addAll", new RowNames(Rows.class, group("Rows", row)).methodOf(row));
    }

    @Test
    void aRowInAGroupWithAMethodsNameBelongsToThatMethod() {
        Description row = row("addAll with 3");
        assertEquals("add", new RowNames(Rows.class, group("Rows", group("add", group("inner", row)))).methodOf(row));
    }

    @Test
    void aRowThatNamesNoTestMethodBelongsToNone() {
        Description row = row("adding a helper");
        assertNull(new RowNames(Rows.class, group("Rows", row)).methodOf(row));
    }
}
