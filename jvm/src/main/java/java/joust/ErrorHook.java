package java.joust;

import java.util.function.Consumer;

/** Forwards each new linkage or reflection error to the witness, which makes their constructors call this class. */
public final class ErrorHook {
    public static Consumer<Throwable> listener;

    private ErrorHook() {}

    public static void constructed(Throwable thrown) {
        listener.accept(thrown);
    }
}
