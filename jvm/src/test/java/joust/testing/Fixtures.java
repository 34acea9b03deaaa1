package joust.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;
import joust.wire.Json;

/** Writes, compiles and runs the small Java sources that the tests use. */
public final class Fixtures {
    private static final Pattern TYPE_NAME = Pattern.compile("(?:class|interface|enum) ([\\w$]+)");

    private Fixtures() {}

    /** Writes each source to a file that is named after its first class. */
    public static List<Path> write(Path folder, String... sources) throws IOException {
        Files.createDirectories(folder);
        List<Path> files = new ArrayList<>();
        for (String source : sources) {
            Matcher name = TYPE_NAME.matcher(source);
            if (!name.find()) {
                throw new IllegalArgumentException("no class in " + source);
            }
            files.add(Files.writeString(folder.resolve(name.group(1) + ".java"), source));
        }
        return files;
    }

    /** Compiles sources into a folder and returns it. They can use JUnit 4 and the classes that are already there. */
    public static Path compile(Path folder, String... sources) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-encoding", "UTF-8", "-d", folder.toString()));
        arguments.addAll(List.of("-cp", classPath(folder, jarOf(org.junit.Test.class).toPath())));
        List<Path> files = write(folder, sources);
        files.forEach(file -> arguments.add(file.toString()));
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int exitCode = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments.toArray(String[]::new));
        assertEquals(0, exitCode, errors::toString);
        for (Path file : files) {
            Files.delete(file);
        }
        return folder;
    }

    public static String classPath(Path... entries) {
        return Arrays.stream(entries).map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }

    public static File jarOf(Class<?> type) {
        try {
            return new File(type.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Loads a class in a new class loader, so that its static state is fresh. */
    public static Class<?> load(Path folder, String name) throws IOException, ClassNotFoundException {
        return new URLClassLoader(new URL[] {folder.toUri().toURL()}).loadClass(name);
    }

    /** Defines a class of the default package in a new class loader. */
    public static Class<?> define(byte[] classFile) {
        return new ClassLoader() {
            Class<?> define() {
                return defineClass(null, classFile, 0, classFile.length);
            }
        }.define();
    }

    /** Calls a public static method. Returns its result, or what it throws. */
    public static Object call(Class<?> type, String name, Object... arguments) throws IllegalAccessException {
        Method method = Arrays.stream(type.getMethods()).filter(it -> it.getName().equals(name)).findAny().get();
        try {
            return method.invoke(null, arguments);
        } catch (InvocationTargetException thrown) {
            return thrown.getCause();
        }
    }

    /** The value as the harness gets it, but with single quotes, which are easier to write in a Java string. */
    public static String json(Object value) {
        return Json.write(new StringBuilder(), value).toString().replace('"', '\'');
    }
}
