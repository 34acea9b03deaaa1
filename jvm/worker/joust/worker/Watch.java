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
import java.util.Deque;
import java.util.List;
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

    private static final Stop STOP = new Stop();
    private static final int REFILL = 512;

    final Statics statics;
    /** The sites and roots that any set-up has used. */
    final Footprint setUp = new Footprint();
    /** The call that was refused for reaching beyond the test, if one was. */
    String escape;
    /** Whether a static initialiser failed to finish, which leaves its class unusable. */
    boolean brokenClass;

    private final Hooks hooks;
    private final List<Statics.Seen> inUse = new ArrayList<>();
    private final Deque<Integer> initialising = new ArrayDeque<>();
    private Footprint current = new Footprint();
    private boolean inTest;
    private long maxLoops;
    private long maxNanos;
    private long began;
    /** Counts what could make a loop's next round differ although its own objects do not. */
    private long outside;

    Watch(Hooks hooks, Statics statics) {
        this.hooks = hooks;
        this.statics = statics;
    }

    /** Starts a stretch, which is a test or what runs between tests. */
    void begin(boolean test, long loops, long nanos) {
        current = new Footprint();
        inTest = test;
        maxLoops = loops;
        maxNanos = nanos;
        Probes.fuel = REFILL;
        Probes.sampling = false;
        Arrays.fill(Probes.reached, false);
        began = System.nanoTime();
    }

    Footprint end() {
        current.nanos = System.nanoTime() - began;
        current.loops += REFILL - Probes.fuel;
        for (Statics.Seen state : inUse) {
            if (!state.snapshot.isIntact()) {
                current.changed.or(state.roots);
            }
        }
        inUse.clear();
        brokenClass |= !initialising.isEmpty();
        initialising.clear();
        return current;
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
        Statics.Seen state = statics.seen(value, field);
        if (state == null) {
            outside++;
        } else if (state.lastUser != current && !state.snapshot.isImmutable()) {
            state.lastUser = current;
            current.usedMutable = true;
            inUse.add(state);
        }
    }

    @Override
    public void assigning(int field) {
        outside++;
        if (use(field)) {
            statics.assigning(hooks.roots.get(field));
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
        outside++;
        statics.initialising(type);
        initialising.push(type);
        Arrays.fill(Probes.reached, false);
    }

    @Override
    public void initialised() {
        initialising.poll();
    }

    @Override
    public void reflecting(Object target) {
        outside++;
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
    public void chance() {
        outside++;
    }

    @Override
    public void draw() {
        outside++;
        current.drew |= !inSetUp();
    }

    @Override
    public Object sample(Object memory, int head, Object[] numbers, Object[] objects) {
        Cycle cycle = memory == null ? new Cycle() : (Cycle) memory;
        if (inUse.stream().anyMatch(state -> !state.snapshot.isIntact())) {
            outside++;
        }
        if (!current.overran && cycle.repeats(head, numbers, objects, outside)) {
            current.endless = true;
            Probes.fuel = 0;
            throw STOP;
        }
        return cycle;
    }

    /** A test that passes its allowance gets as much again, in which its loops are sampled. Then it is stopped. */
    @Override
    public void refuel() {
        current.loops += REFILL;
        long nanos = System.nanoTime() - began;
        Probes.sampling = current.loops > maxLoops || nanos > maxNanos;
        current.overran |= !current.endless && (current.loops / 2 > maxLoops || nanos / 2 > maxNanos);
        if (current.overran || current.endless || escape != null) {
            Probes.fuel = 0;
            throw STOP;
        }
        Probes.fuel = REFILL;
    }
}
