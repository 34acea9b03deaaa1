package joust.salvage;

/** One thing that salvage has done to a file, or why it has left one alone. */
public final class SalvageStep {
    public enum Action { UNFENCED, TRIMMED, RENAMED, DROPPED_METHOD, DROPPED_OTHER, CLOSED, GAVE_UP }

    public final String file;
    public final Action action;
    /** The new file, or the member that was dropped. */
    public final String what;
    /** The compiler's error, if that was the cause. */
    public final String reason;

    SalvageStep(String file, Action action, String what, String reason) {
        this.file = file;
        this.action = action;
        this.what = what;
        this.reason = reason;
    }
}
