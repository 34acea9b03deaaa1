package java.joust;

import java.util.function.Consumer;

/** What the constructors of the JDK's linkage and reflection errors call, in a run that looks for missing members. */
public final class Thrown {
    public static Consumer<Throwable> listener;

    private Thrown() {}

    public static void made(Throwable thrown) {
        listener.accept(thrown);
    }
}
