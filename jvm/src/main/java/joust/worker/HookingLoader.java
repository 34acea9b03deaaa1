package joust.worker;

import java.net.URLClassLoader;

/** Loads the subject and the tests with hooks. They can see the JDK and JUnit, but not the worker or its libraries. */
final class HookingLoader extends URLClassLoader {
    /** The parent loader. It offers the JDK, and JUnit from the worker's own class path. */
    private static final class JUnitLoader extends ClassLoader {
        JUnitLoader() {
            super(getSystemClassLoader().getParent());
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            return ClassPath.isJUnit(name.replace('.', '/'))
                    ? getSystemClassLoader().loadClass(name) : super.findClass(name);
        }
    }

    private final HookInstrumenter instrumenter;

    HookingLoader(HookInstrumenter instrumenter) {
        super(instrumenter.classPath.urls, new JUnitLoader());
        this.instrumenter = instrumenter;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = instrumenter.hookedClass(name.replace('.', '/'));
        if (bytes == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, bytes, 0, bytes.length);
    }
}
