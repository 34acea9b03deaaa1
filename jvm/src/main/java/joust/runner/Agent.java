package joust.runner;

import java.io.File;
import java.io.IOException;
import java.joust.Plugin;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import joust.wire.Channel;
import joust.wire.Request;

/** The runner's Java agent. It installs plugins, lists the loaded classes, and starts Byte Buddy for Mockito. */
public final class Agent {
    private static Instrumentation instrumentation;

    private Agent() {}

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
        try {
            // Otherwise Mockito attaches its agent by the process id, which is slow, and is the wrong id in a copy.
            Class.forName("net.bytebuddy.agent.Installer")
                    .getMethod("premain", String.class, Instrumentation.class)
                    .invoke(null, "", given);
        } catch (ReflectiveOperationException | LinkageError absent) {
            // The suite has no Byte Buddy, or a broken one. In that case its tests report the error themselves.
        }
    }

    public static Instrumentation instrumentation() {
        return instrumentation;
    }

    /**
     * The classes that have been loaded from the JDK or the class path, so that a later run can load them in advance.
     * The list is empty if a test has attached another agent, since that agent may need to see them as they load.
     */
    static List<String> loadedClasses() {
        List<String> names = new ArrayList<>();
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().equals("Attach Listener")) {
                return names;
            }
        }
        ClassLoader system = ClassLoader.getSystemClassLoader();
        for (Class<?> type : instrumentation.getAllLoadedClasses()) {
            ClassLoader loader = type.getClassLoader();
            boolean generated = type.isArray() || type.getName().indexOf('/') >= 0;
            if (!generated && (loader == null || loader == system || loader == system.getParent())) {
                names.add(type.getName());
            }
        }
        return names;
    }

    /**
     * To be called before a class is redefined. From then on, JDK 17 crashes when it takes a class from the archive
     * whose superclass is loaded but not linked, and in an old format, as JUnit 4's classes are.
     */
    static void linkJUnit() {
        Set<Class<?>> linked = new HashSet<>();
        for (int before = -1; before < linked.size();) {
            before = linked.size();
            for (Class<?> type : instrumentation.getAllLoadedClasses()) {
                boolean isOfJUnit = type.getName().startsWith("org.junit.") || type.getName().startsWith("junit.");
                if (isOfJUnit && linked.add(type)) {
                    // Reflection links a class, and does not initialise it.
                    type.getDeclaredConstructors();
                }
            }
        }
    }

    static Plugin installPlugin(Channel channel, String name, Request request)
            throws IOException, ReflectiveOperationException {
        List<File> jars = request.files("jars");
        URL[] urls = new URL[jars.size()];
        for (int index = 0; index < urls.length; index++) {
            urls[index] = jars.get(index).toURI().toURL();
        }
        ClassLoader pluginLoader = new URLClassLoader(urls, ClassLoader.getSystemClassLoader().getParent());
        Plugin plugin = pluginLoader.loadClass(name).asSubclass(Plugin.class).getConstructor().newInstance();
        linkJUnit();
        plugin.install(instrumentation, request.fields(), new Consumer<String>() {
            @Override
            public void accept(String event) {
                channel.send(event);
            }
        });
        return plugin;
    }
}
