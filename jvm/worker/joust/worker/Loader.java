package joust.worker;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.joust.Probes;
import java.net.URL;
import java.net.URLClassLoader;

/** Loads the subject and the tests with hooks. They see the JDK and JUnit, and nothing else of this JVM's. */
final class Loader extends URLClassLoader {
    /** Lets JUnit through from the worker's own class path. */
    private static final class Gate extends ClassLoader {
        Gate() {
            super(getSystemClassLoader().getParent());
        }

        private static boolean isJUnit(String name) {
            return name.startsWith("org.junit.") || name.startsWith("junit.") || name.startsWith("org.hamcrest.")
                    || name.startsWith("org.opentest4j.") || name.startsWith("org.apiguardian.");
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            return isJUnit(name) ? getSystemClassLoader().loadClass(name) : super.findClass(name);
        }

        @Override
        protected URL findResource(String name) {
            return isJUnit(name.replace('/', '.')) ? getSystemResource(name) : null;
        }
    }

    private final Hooks hooks;

    Loader(ClassPath path, Hooks hooks) {
        super(path.urls, new Gate());
        this.hooks = hooks;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = hooks.hooked(name.replace('.', '/'));
        if (bytes == null) {
            return super.findClass(name);
        }
        return defineClass(name, bytes, 0, bytes.length);
    }

    /** EvoSuite's runtime defines each class again from these bytes. Other readers would see more than one mutant. */
    @Override
    public InputStream getResourceAsStream(String name) {
        byte[] bytes = hooks.evoSuite != null && name.endsWith(".class") ? hooks.hooked(name.substring(0, name.lastIndexOf('.'))) : null;
        return bytes == null ? super.getResourceAsStream(name) : new ByteArrayInputStream(bytes);
    }

    @Override
    public URL findResource(String name) {
        if (hooks.evoSuite == null && name.endsWith(".class")) {
            Probes.escaping("reading a class file");
        }
        return super.findResource(name);
    }
}
