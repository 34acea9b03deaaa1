package joust.worker;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.Type;

/** Tests how changes of static state are traced to roots and undone. */
class StaticStateTest {
    private static int counter;

    private StaticState state;

    @BeforeEach
    void create(@TempDir Path empty) throws IOException {
        state = new StaticState(new HookInstrumenter(new ClassPath(List.of(empty.toString()))), getClass().getClassLoader());
    }

    private HookInstrumenter.StaticRoot root(String field) {
        return new HookInstrumenter.StaticRoot(0, Type.getInternalName(getClass()), field, 0, true);
    }

    @Test
    void aChangeCountsForEveryRootThatReachesTheObject() {
        List<String> list = new ArrayList<>();
        state.track(list, 0);
        state.track(new ArrayList<>(), 1);
        state.track(Collections.unmodifiableList(list), 2);
        list.add("new");
        assertEquals("{0, 2}", state.changedRoots().toString());
    }

    @Test
    void aliasesAreFollowedThroughAChainOfSharedObjects() {
        int[] first = {1};
        int[] second = {2};
        state.track(second, 0);
        state.track(new Object[] {first, second}, 1);
        state.track(first, 2);
        state.track(new int[] {3}, 3);
        BitSet roots = new BitSet();
        roots.set(2);
        state.addAliases(roots);
        assertEquals("{0, 1, 2}", roots.toString());
    }

    @Test
    void anAssignedFieldGetsItsFirstValueBack() {
        counter = 1;
        for (int value = 2; value < 4; value++) {
            state.beforeAssignment(root("counter"));
            counter = value;
        }
        assertTrue(state.restore());
        assertEquals(1, counter);
    }

    @Test
    void aSharedObjectIsRestoredFromItsOldestSnapshot() {
        int[] shared = {1};
        state.track(shared, 0);
        shared[0] = 2;
        state.track(new Object[] {shared}, 1);
        shared[0] = 3;
        assertTrue(state.restore());
        assertEquals(1, shared[0]);
    }

    @Test
    void anAssignmentToAnEnumsStateCannotBeUndone() {
        // The root for the instance fields of an enum has no field name.
        state.beforeAssignment(root(""));
        assertFalse(state.restore());
    }
}
