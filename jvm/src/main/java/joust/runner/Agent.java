package joust.runner;

import java.io.File;
import java.io.IOException;
import java.joust.Plugin;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import joust.wire.Channel;

/** The runner as a Java agent, in the runs that need one. */
public final class Agent {
    private static Instrumentation instrumentation;

    private Agent() {}

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
        try {
            // Otherwise Mockito attaches this agent by the process's id, which is slow, and wrong in a copy.
            Class.forName("net.bytebuddy.agent.Installer").getMethod("premain", String.class, Instrumentation.class).invoke(null, "", given);
        } catch (ReflectiveOperationException | LinkageError absent) {
            // The suite goes without Byte Buddy, or finds out for itself what is wrong with it.
        }
    }

    /**
     * The classes that have been loaded from the JDK or the class path. None if an agent has been attached meanwhile,
     * since it may want to see them as they load.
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

    static Plugin installPlugin(Channel channel, String name, String classpath, List<String> arguments)
            throws IOException, ReflectiveOperationException {
        String[] entries = classpath.split(File.pathSeparator);
        URL[] urls = new URL[entries.length];
        for (int index = 0; index < urls.length; index++) {
            urls[index] = new File(entries[index]).toURI().toURL();
        }
        ClassLoader pluginLoader = new URLClassLoader(urls, ClassLoader.getSystemClassLoader().getParent());
        Plugin plugin = pluginLoader.loadClass(name).asSubclass(Plugin.class).getConstructor().newInstance();
        plugin.install(instrumentation, arguments, new Consumer<String>() {
            @Override
            public void accept(String event) {
                channel.send(event);
            }
        });
        return plugin;
    }
}
