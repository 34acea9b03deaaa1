package joust.runner;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.List;
import java.util.jar.JarFile;
import joust.wire.Channel;

/** Makes the system class loader forget jars whose contents are about to change. It opens them again by itself. */
final class OpenJars {
    private final Class<?> unsafeClass = Class.forName("sun.misc.Unsafe");
    /** Opening the JDK's packages to reflection would open them to the tests too. */
    private final Object unsafe;

    private OpenJars() throws ReflectiveOperationException {
        Field instance = unsafeClass.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        unsafe = instance.get(null);
    }

    /** If any of the jars stays open, a copy could read its old contents. The harness is then told. */
    static void close(Channel channel, List<String> paths) throws IOException, ReflectiveOperationException {
        new OpenJars().closeInLoader(paths);
        for (File descriptor : new File("/proc/self/fd").listFiles()) {
            if (paths.contains(descriptor.getCanonicalPath())) {
                channel.send("cannot_freeze", "a framework keeps " + descriptor.getCanonicalPath() + " open");
            }
        }
    }

    private void closeInLoader(List<String> paths) throws IOException, ReflectiveOperationException {
        for (Object entry : (List<?>) get(get(ClassLoader.getSystemClassLoader(), "ucp"), "loaders")) {
            Object jar = entry.getClass().getName().endsWith("$JarLoader") ? get(entry, "jar") : null;
            if (jar != null && paths.contains(((JarFile) jar).getName())) {
                ((Closeable) jar).close();
                unsafeClass.getMethod("putObject", Object.class, long.class, Object.class)
                        .invoke(unsafe, entry, offset(entry.getClass(), "jar"), null);
            }
        }
    }

    private Object get(Object owner, String field) throws ReflectiveOperationException {
        return unsafeClass.getMethod("getObject", Object.class, long.class)
                .invoke(unsafe, owner, offset(owner.getClass(), field));
    }

    private Object offset(Class<?> type, String name) throws ReflectiveOperationException {
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    return unsafeClass.getMethod("objectFieldOffset", Field.class).invoke(unsafe, field);
                }
            }
        }
        throw new NoSuchFieldException(name);
    }
}
