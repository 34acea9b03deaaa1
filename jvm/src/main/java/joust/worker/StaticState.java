package joust.worker;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Keeps the static state of one loaded suite as it was at its first use, to detect changes and to undo them. */
final class StaticState {
    /** One object that was read from a root, with all that is reachable from it. */
    static final class TrackedValue {
        final HeapSnapshot snapshot;
        /** The roots from which it was read. */
        final BitSet roots = new BitSet();
        TestTrace lastUser;
        /** This field and the next refer to the last loop sample. */
        boolean readSinceSample;
        boolean unchangedAtSample;

        TrackedValue(HeapSnapshot snapshot) {
            this.snapshot = snapshot;
        }
    }

    private final HookInstrumenter instrumenter;
    /** Defines the subject's classes. */
    private final ClassLoader loader;
    private final Map<Object, TrackedValue> byValue = new IdentityHashMap<>();
    /** Oldest first. */
    private final List<TrackedValue> tracked = new ArrayList<>();
    /** For each static field that has been assigned, its value before the first assignment. */
    private final Map<Field, Object> firstValues = new HashMap<>();
    private final BitSet assignedRoots = new BitSet();
    private boolean restorable = true;

    StaticState(HookInstrumenter instrumenter, ClassLoader loader) {
        this.instrumenter = instrumenter;
        this.loader = loader;
    }

    /**
     * Starts or continues to track a value that was read from a root. Returns null for a new value of a root that has
     * been assigned: the assignment already counts as a change, and undoing it drops the value.
     */
    TrackedValue track(Object value, int root) {
        TrackedValue state = byValue.get(value);
        if (state == null && !assignedRoots.get(root)) {
            state = new TrackedValue(new HeapSnapshot(value, instrumenter));
            byValue.put(value, state);
            tracked.add(state);
        }
        if (state != null) {
            state.roots.set(root);
        }
        return state;
    }

    /** Called before a root is assigned. */
    void beforeAssignment(HookInstrumenter.StaticRoot root) {
        if (assignedRoots.get(root.number)) {
            return;
        }
        assignedRoots.set(root.number);
        try {
            if (restorable) {
                Field field = Class.forName(root.type.replace('/', '.'), false, loader).getDeclaredField(root.name);
                field.setAccessible(true);
                if (!firstValues.containsKey(field)) {
                    firstValues.put(field, field.get(null));
                }
            }
        } catch (ReflectiveOperationException | LinkageError e) {
            restorable = false;
        }
    }

    /** Forgets what was tracked, so that the present state counts as the initial one. */
    void reset() {
        byValue.clear();
        tracked.clear();
        assignedRoots.clear();
    }

    /** The roots from which a changed object is reachable. The change may have been made through another root. */
    BitSet changedRoots() {
        BitSet changed = new BitSet();
        tracked.stream().filter(state -> !state.snapshot.isUnchanged()).forEach(state -> changed.or(state.roots));
        return changed;
    }

    /** Adds to {@code roots} each root that shares a changeable object with one of them, as a list and its view do. */
    void addAliases(BitSet roots) {
        Set<Object> shared = Collections.newSetFromMap(new IdentityHashMap<>());
        List<TrackedValue> remaining = new ArrayList<>(tracked);
        // Each value that is added may share objects with further values, so repeat until none is added.
        int sizeBefore;
        do {
            sizeBefore = remaining.size();
            List<TrackedValue> unrelated = new ArrayList<>();
            for (TrackedValue state : remaining) {
                if (state.roots.intersects(roots) || state.snapshot.holders().stream().anyMatch(shared::contains)) {
                    roots.or(state.roots);
                    shared.addAll(state.snapshot.holders());
                } else {
                    unrelated.add(state);
                }
            }
            remaining = unrelated;
        } while (remaining.size() < sizeBefore);
    }

    /** Puts all state back as the static initialisers left it. Returns false if some of it cannot be restored. */
    boolean restore() {
        try {
            // Newest first: if two snapshots share an object, the older one has its initial state.
            for (int index = tracked.size() - 1; index >= 0 && restorable; index--) {
                restorable = tracked.get(index).snapshot.restore();
            }
            for (Map.Entry<Field, Object> first : firstValues.entrySet()) {
                first.getKey().set(null, first.getValue());
            }
        } catch (IllegalAccessException e) {
            restorable = false;
        }
        assignedRoots.clear();
        return restorable;
    }
}
