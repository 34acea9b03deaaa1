package java.joust;

import java.util.function.Consumer;

/** What the constructors of the JDK's linkage and reflection errors call, in a run that looks for missing members. */
public final class ErrorHook {
    public static Consumer<Throwable> listener;

    private ErrorHook() {}

    public static void constructed(Throwable thrown) {
        listener.accept(thrown);
    }
}
