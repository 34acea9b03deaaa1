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
final class Statics {
    /** The objects under one value of a root. */
    static final class Seen {
        final Snapshot snapshot;
        final BitSet roots = new BitSet();
        Footprint lastUser;
        /** Both speak of the last time that a loop showed its state. */
        boolean readSinceSample;
        boolean intactAtSample;

        Seen(Snapshot snapshot) {
            this.snapshot = snapshot;
        }
    }

    private final Hooks hooks;
    /** Defines the subject's classes. */
    private final ClassLoader loader;
    private final Map<Object, Seen> byValue = new IdentityHashMap<>();
    /** Oldest first. */
    private final List<Seen> all = new ArrayList<>();
    private final Map<Field, Object> firstValues = new HashMap<>();
    private final BitSet assigned = new BitSet();
    private boolean restorable = true;

    Statics(Hooks hooks, ClassLoader loader) {
        this.hooks = hooks;
        this.loader = loader;
    }

    /** Null for a new value of a root that has been assigned: that is a change already, and is undone with the root. */
    Seen seen(Object value, int root) {
        Seen state = byValue.get(value);
        if (state == null && !assigned.get(root)) {
            state = new Seen(new Snapshot(value, hooks));
            byValue.put(value, state);
            all.add(state);
        }
        if (state != null) {
            state.roots.set(root);
        }
        return state;
    }

    /** Called before a root is assigned. */
    void assigning(Hooks.Root root) {
        if (assigned.get(root.number)) {
            return;
        }
        assigned.set(root.number);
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
    void forget() {
        byValue.clear();
        all.clear();
        assigned.clear();
    }

    /** The roots under which something has changed, perhaps through another root. */
    BitSet changed() {
        BitSet changed = new BitSet();
        all.stream().filter(state -> !state.snapshot.isIntact()).forEach(state -> changed.or(state.roots));
        return changed;
    }

    /** Adds to a set of roots all those that share a changeable object with one of them, as a list and a view of it do. */
    void addAliases(BitSet roots) {
        Set<Object> shared = Collections.newSetFromMap(new IdentityHashMap<>());
        List<Seen> apart = new ArrayList<>(all);
        while (apart.removeIf(state -> {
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
            for (int index = all.size() - 1; index >= 0 && restorable; index--) {
                restorable = all.get(index).snapshot.restore();
            }
            for (Map.Entry<Field, Object> first : firstValues.entrySet()) {
                first.getKey().set(null, first.getValue());
            }
        } catch (IllegalAccessException e) {
            restorable = false;
        }
        assigned.clear();
        return restorable;
    }
}
