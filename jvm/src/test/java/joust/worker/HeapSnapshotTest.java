package joust.worker;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests that a snapshot sees and undoes changes, and admits what it cannot see. */
class HeapSnapshotTest {
    private HookInstrumenter instrumenter;

    @BeforeEach
    void create(@TempDir Path empty) throws IOException {
        instrumenter = new HookInstrumenter(new ClassPath(List.of(empty.toString())));
    }

    private HeapSnapshot snapshot(Object root) {
        return new HeapSnapshot(root, instrumenter);
    }

    @Test
    void aDeepChangeIsSeenAndUndone() throws Exception {
        Map<String, List<Integer>> map = new HashMap<>(Map.of("key", new ArrayList<>(List.of(1, 2))));
        HeapSnapshot snapshot = snapshot(map);
        assertTrue(snapshot.isUnchanged());
        map.get("key").set(0, 9);
        assertFalse(snapshot.isUnchanged());
        map.put("other", List.of());
        assertTrue(snapshot.restore());
        assertEquals(Map.of("key", List.of(1, 2)), map);
        assertTrue(snapshot.isUnchanged());
    }

    @Test
    void anEqualObjectInPlaceOfAnotherIsAChange() {
        Object[] array = {new ArrayList<>()};
        HeapSnapshot snapshot = snapshot(array);
        array[0] = new ArrayList<>();
        assertFalse(snapshot.isUnchanged());
    }

    @Test
    void aMapThatCachesItsViewsIsUnchanged() {
        Map<String, String> map = new HashMap<>();
        HeapSnapshot snapshot = snapshot(map);
        assertTrue(map.keySet().isEmpty() && map.values().isEmpty() && map.entrySet().isEmpty());
        assertTrue(snapshot.isUnchanged());
    }

    @Test
    void aCycleOfReferencesIsSavedOnce() {
        Object[] ring = new Object[1];
        ring[0] = ring;
        assertEquals(1, snapshot(ring).holders().size());
    }

    @Test
    void onlyFinalFieldsThatLeadToImmutableValuesAreImmutable() {
        for (Object value : List.of("text", BigDecimal.TEN, Duration.ZERO, TimeUnit.DAYS, new int[0])) {
            assertTrue(snapshot(Optional.of(value)).isImmutable(), value::toString);
        }
        assertFalse(snapshot(Optional.of(new int[1])).isImmutable());
    }

    @Test
    void stateThatCannotBeSeenIsNeverUnchangedOrRestored() throws Exception {
        Object[] tooMany = new Object[25_000];
        Arrays.setAll(tooMany, index -> new Object());
        for (Object hidden : List.of(new ThreadLocal<>(), new File("name"), tooMany)) {
            HeapSnapshot snapshot = snapshot(Optional.of(hidden));
            assertFalse(snapshot.isUnchanged(), hidden::toString);
            assertFalse(snapshot.restore(), hidden::toString);
        }
    }
}
