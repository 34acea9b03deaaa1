package joust.runner;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** What a {@link MockRehearsal} mocks. It has the kinds of members that classes commonly have. */
public abstract class MockTarget {
    private int count;

    protected MockTarget(int count) {
        this.count = count;
    }

    public static MockTarget first(List<? extends MockTarget> targets) {
        return targets.get(0);
    }

    public abstract int size(String name);

    public abstract <T extends Comparable<T>> Map<String, T> entries(List<T> values) throws IOException;

    public String describe(long number, Object[] parts) {
        return number + " of " + parts.length;
    }

    public byte[] slice(byte[] bytes, int from, double share) {
        return from < share ? bytes : new byte[count];
    }

    protected void reset(boolean wholly) {
        count = wholly ? 0 : count / 2;
    }
}
