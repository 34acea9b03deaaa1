package joust.salvage;

/** An error of javac's. */
final class CompileError {
    private static final int MAX_LENGTH = 300;

    /** Null if javac names no file. */
    final String path;
    final long position;
    private final long line;
    private final String message;

    CompileError(String path, long position, long line, String message) {
        this.path = path;
        this.position = position;
        this.line = line;
        String words = message.replaceAll("\\s+", " ").trim();
        this.message = words.substring(0, Math.min(words.length(), MAX_LENGTH));
    }

    /** On one line. */
    String describe() {
        return describe(0);
    }

    /** For an error in an excerpt that so many lines of its file come before. */
    String describe(long linesBefore) {
        return line > 0 ? "line " + (linesBefore + line) + ": " + message : message;
    }
}
