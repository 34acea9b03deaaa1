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

/** The static state of one world as it was when first used: to tell whether it has changed, and to put it back. */
final class StaticState {
    /** The objects under one value of a root. */
    static final class TrackedValue {
        final HeapSnapshot snapshot;
        final BitSet roots = new BitSet();
        TestTrace lastUser;
        /** Both speak of the last time that a loop showed its state. */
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
    private final Map<Field, Object> firstValues = new HashMap<>();
    private final BitSet assignedRoots = new BitSet();
    private boolean restorable = true;

    StaticState(HookInstrumenter instrumenter, ClassLoader loader) {
        this.instrumenter = instrumenter;
        this.loader = loader;
    }

    /** Null for a new value of a root that has been assigned: that is a change already, and is undone with the root. */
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

    /** Takes the state as it is from now on for the first. */
    void reset() {
        byValue.clear();
        tracked.clear();
        assignedRoots.clear();
    }

    /** The roots under which something has changed, perhaps through another root. */
    BitSet changedRoots() {
        BitSet changed = new BitSet();
        tracked.stream().filter(state -> !state.snapshot.isUnchanged()).forEach(state -> changed.or(state.roots));
        return changed;
    }

    /** Adds to a set of roots all those that share a changeable object with one of them, as a list and a view of it do. */
    void addAliases(BitSet roots) {
        Set<Object> shared = Collections.newSetFromMap(new IdentityHashMap<>());
        List<TrackedValue> remaining = new ArrayList<>(tracked);
        while (remaining.removeIf(state -> {
            boolean joins = state.roots.intersects(roots) || state.snapshot.holders().stream().anyMatch(shared::contains);
            if (joins) {
                roots.or(state.roots);
                shared.addAll(state.snapshot.holders());
            }
            return joins;
        })) {
            // Each that joins may bring others.
        }
    }

    /** Puts everything back as its class's initialiser left it. Returns false if some of it was out of sight. */
    boolean restore() {
        try {
            // Where two snapshots share an object, the older one has its first state.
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
