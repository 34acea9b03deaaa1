package joust.wire;

import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/**
 * The connection to the harness. Each {@link Request} arrives on file descriptor 3. Events leave on descriptor 4, as
 * lines of JSON.
 *
 * <p>The first line received is a token. Every event starts with it, so that the harness can tell an event from
 * something that a test wrote to the descriptor.
 */
public final class Channel {
    private final BufferedReader requests;
    private final OutputStream events;
    private final String token;

    public Channel() throws IOException {
        requests = new BufferedReader(
                new InputStreamReader(new FileInputStream("/proc/self/fd/3"), StandardCharsets.UTF_8));
        events = new FileOutputStream("/proc/self/fd/4");
        token = requests.readLine();
    }

    /** The next request. If the harness has closed the connection, this JVM ends. */
    public Request receive() throws IOException {
        String line = requests.readLine();
        if (line == null) {
            Runtime.getRuntime().halt(0);
        }
        return new Request(line);
    }

    /** For native code that sends an event itself. The token is 16 hexadecimal digits. */
    public long token() {
        return Long.parseUnsignedLong(token, 16);
    }

    public void send(String event) {
        write(new StringBuilder(token).append('"').append(event).append('"'));
    }

    public void send(String event, Object detail) {
        write(Json.write(new StringBuilder(token).append("{\"").append(event).append("\":"), detail).append('}'));
    }

    private synchronized void write(StringBuilder line) {
        try {
            events.write(line.append('\n').toString().getBytes(StandardCharsets.ISO_8859_1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
