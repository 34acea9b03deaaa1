package joust.salvage;

/** An error of javac's. */
public final class CompileError {
    private static final int MAX_LENGTH = 300;

    /** Null if javac names no file. */
    final String path;
    final long position;
    /** On one line. */
    public final String message;

    CompileError(String path, long position, String message) {
        this.path = path;
        this.position = position;
        String words = message.replaceAll("\\s+", " ").trim();
        this.message = words.substring(0, Math.min(words.length(), MAX_LENGTH));
    }
}
