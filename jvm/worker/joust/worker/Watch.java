package joust.worker;

import java.joust.Probes;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Type;

/** Receives the hooks' reports, and sums them up for each test. Set-up is static initialisers and class fixtures. */
final class Watch implements Probes.Listener {
    /** Unwinds a test that must not go on. Each further hook throws it again, should the test catch it. */
    private static final class Stop extends Error {
        private static final long serialVersionUID = 1;

        Stop() {
            super(null, null, false, false);
        }
    }

    /** The state under a value of a root. */
    private static final class Seen {
        final Snapshot snapshot;
        final BitSet roots = new BitSet();
        Footprint lastUser;

        Seen(Object value) {
            snapshot = new Snapshot(value);
        }
    }

    private static final Stop STOP = new Stop();
    private static final int REFILL = 512;

    /** Roots that some test changes without any mutant. */
    final BitSet varying = new BitSet();
    /** The sites and roots that any set-up has used. */
    final Footprint setUp = new Footprint();
    /** The call that was refused for reaching beyond the test, if one was. */
    String escape;
    /** Whether a static initialiser failed to finish, which leaves its class unusable. */
    boolean brokenClass;

    private final Hooks hooks;
    private final Map<Object, Seen> seen = new IdentityHashMap<>();
    private final List<Seen> inUse = new ArrayList<>();
    private final Deque<Integer> initialising = new ArrayDeque<>();
    private Footprint current = new Footprint();
    private boolean inTest;
    private long maxLoops;
    private long maxNanos;
    private long began;

    Watch(Hooks hooks) {
        this.hooks = hooks;
    }

    /** Starts a stretch, which is a test or what runs between tests. */
    void begin(boolean test, long loops, long nanos) {
        current = new Footprint();
        inTest = test;
        maxLoops = loops;
        maxNanos = nanos;
        Probes.fuel = REFILL;
        Arrays.fill(Probes.reached, false);
        began = System.nanoTime();
    }

    Footprint end() {
        current.nanos = System.nanoTime() - began;
        current.loops += REFILL - Probes.fuel;
        for (Seen state : inUse) {
            if (!state.snapshot.isIntact()) {
                current.changed.or(state.roots);
            }
        }
        inUse.clear();
        brokenClass |= !initialising.isEmpty();
        initialising.clear();
        return current;
    }

    /** The roots that have changed since they were first used, perhaps through another root. */
    BitSet sweep() {
        BitSet changed = new BitSet();
        for (Seen state : seen.values()) {
            if (!state.snapshot.isIntact()) {
                changed.or(state.roots);
            }
        }
        return changed;
    }

    private boolean inSetUp() {
        return !inTest || !initialising.isEmpty();
    }

    @Override
    public void reached(int site) {
        current.sites.set(site);
        if (inSetUp()) {
            setUp.sites.set(site);
        }
    }

    @Override
    public void read(Object value, int field) {
        if (!use(field) || Snapshot.isLeaf(value)) {
            return;
        }
        Seen state = seen.get(value);
        if (state == null) {
            if (varying.get(field)) {
                return;
            }
            state = new Seen(value);
            seen.put(value, state);
        }
        state.roots.set(field);
        if (state.lastUser != current && !state.snapshot.isImmutable()) {
            state.lastUser = current;
            current.usedMutable = true;
            inUse.add(state);
        }
    }

    @Override
    public void written(int field) {
        if (use(field)) {
            current.changed.set(field);
        }
    }

    /** False while the field's own class is being initialised: that is how its state begins, not a change. */
    private boolean use(int field) {
        Hooks.Root root = hooks.roots.get(field);
        if (!initialising.isEmpty() && initialising.contains(root.owner)) {
            return false;
        }
        current.used.set(field);
        current.usedMutable |= root.assignable;
        if (inSetUp()) {
            setUp.used.set(field);
        }
        return true;
    }

    @Override
    public void initialising(int type) {
        initialising.push(type);
        Arrays.fill(Probes.reached, false);
    }

    @Override
    public void initialised() {
        initialising.poll();
    }

    @Override
    public void reflecting(Object target) {
        if (target == null) {
            return;
        }
        Class<?> owner = target instanceof Class ? (Class<?>) target : ((Member) target).getDeclaringClass();
        String type = Type.getInternalName(owner);
        boolean jdk = JdkRules.isJdk(type) && hooks.path.outline(type) == null;
        String name = target instanceof Class || target instanceof Constructor ? "<init>" : ((Member) target).getName();
        boolean harmless;
        if (target instanceof Field) {
            harmless = !jdk && !owner.isEnum() && !Modifier.isStatic(((Field) target).getModifiers());
        } else if (target instanceof Class) {
            harmless = !jdk || JdkRules.isHarmless(type, name, "()V");
        } else {
            String descriptor = target instanceof Method
                    ? Type.getMethodDescriptor((Method) target) : Type.getConstructorDescriptor((Constructor<?>) target);
            // The worker has opened JDK packages that a new JVM keeps closed.
            boolean open = Modifier.isPublic(((Member) target).getModifiers() & owner.getModifiers());
            harmless = !jdk || open && JdkRules.isHarmless(type, name, descriptor);
        }
        if (!harmless) {
            escaping("reflection on " + owner.getName() + "." + name);
        }
    }

    @Override
    public void escaping(String call) {
        if (escape == null) {
            escape = call;
        }
        Probes.fuel = 0;
        throw STOP;
    }

    @Override
    public void refuel() {
        current.loops += REFILL;
        current.overran |= current.loops > maxLoops || System.nanoTime() - began > maxNanos;
        if (current.overran || escape != null) {
            Probes.fuel = 0;
            throw STOP;
        }
        Probes.fuel = REFILL;
    }
}
