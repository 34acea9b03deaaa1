package joust.llm;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Reader;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Asks the gateway for a chat completion. It never retries, since the gateway has. */
final class ChatClient {
    private final Map<String, String> environment;
    private final JsonObject settings = new JsonObject();

    /** A setting that is null is left to the service. */
    ChatClient(Map<String, String> environment, String temperature, String maxTokens) {
        this.environment = environment;
        settings.addProperty("model", environment.get("JOUST_MODEL"));
        if (temperature != null) {
            settings.addProperty("temperature", Double.valueOf(temperature));
        }
        if (maxTokens != null) {
            settings.addProperty("max_tokens", Long.valueOf(maxTokens));
        }
    }

    /** The messages are the user's and the model's in turn. */
    String ask(List<String> messages, Instant deadline) throws IOException {
        long left = Duration.between(Instant.now(), deadline).toMillis();
        if (left <= 0) {
            throw new IOException("the budget is used up");
        }
        URI address = URI.create(environment.get("OPENAI_BASE_URL") + "/chat/completions");
        HttpURLConnection connection = (HttpURLConnection) address.toURL().openConnection(Proxy.NO_PROXY);
        connection.setRequestProperty("Authorization", "Bearer " + environment.get("OPENAI_API_KEY"));
        connection.setRequestProperty("Content-Type", "application/json");
        connection.setReadTimeout((int) Math.min(left, Integer.MAX_VALUE));
        connection.setDoOutput(true);
        byte[] request = request(messages).toString().getBytes(StandardCharsets.UTF_8);
        // Without a fixed length, the JDK silently sends a request again if the first try fails.
        connection.setFixedLengthStreamingMode(request.length);
        try (OutputStream out = connection.getOutputStream()) {
            out.write(request);
            return answer(connection);
        } catch (SocketTimeoutException late) {
            throw new IOException("it did not come within the budget", late);
        } finally {
            connection.disconnect();
        }
    }

    private JsonObject request(List<String> messages) {
        JsonArray list = new JsonArray();
        for (String text : messages) {
            JsonObject message = new JsonObject();
            message.addProperty("role", list.size() % 2 == 0 ? "user" : "assistant");
            message.addProperty("content", text);
            list.add(message);
        }
        JsonObject request = settings.deepCopy();
        request.add("messages", list);
        return request;
    }

    private static String answer(HttpURLConnection connection) throws IOException {
        int status = connection.getResponseCode();
        InputStream body =
                status == HttpURLConnection.HTTP_OK ? connection.getInputStream() : connection.getErrorStream();
        if (body == null) {
            throw new IOException("status " + status);
        }
        try (Reader reader = new InputStreamReader(body, StandardCharsets.UTF_8)) {
            JsonElement reply = JsonParser.parseReader(reader);
            if (status != HttpURLConnection.HTTP_OK) {
                throw new IOException("status " + status + ", " + reply);
            }
            return content(reply.getAsJsonObject().getAsJsonArray("choices"));
        } catch (JsonParseException malformed) {
            throw new IOException("status " + status + ", with a body that is not JSON", malformed);
        }
    }

    /** A model that refuses, or that spends all its tokens on reasoning, gives no text. */
    private static String content(JsonArray choices) {
        JsonObject message = choices.isEmpty() ? null : choices.get(0).getAsJsonObject().getAsJsonObject("message");
        JsonElement content = message == null ? null : message.get("content");
        return content != null && content.isJsonPrimitive() ? content.getAsString() : "";
    }
}
