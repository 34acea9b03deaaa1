package joust.worker;

import java.net.URLClassLoader;

/** Loads the subject and the tests with hooks. They see the JDK and JUnit, and nothing else of this JVM's. */
final class Loader extends URLClassLoader {
    /** Lets JUnit through from the worker's own class path. */
    private static final class Gate extends ClassLoader {
        Gate() {
            super(getSystemClassLoader().getParent());
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            return ClassPath.isJUnit(name.replace('.', '/')) ? getSystemClassLoader().loadClass(name) : super.findClass(name);
        }
    }

    private final Hooks hooks;

    Loader(Hooks hooks) {
        super(hooks.path.urls, new Gate());
        this.hooks = hooks;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = hooks.hooked(name.replace('.', '/'));
        if (bytes == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, bytes, 0, bytes.length);
    }
}
