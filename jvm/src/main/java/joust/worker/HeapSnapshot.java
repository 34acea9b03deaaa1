package joust.worker;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/** Saves the changeable state of all objects that are reachable from one value, to compare or restore it later. */
final class HeapSnapshot {
    private static final int MAX_OBJECTS = 20_000;

    /** The JDK's enums and the classes of the package java.time are treated as immutable too. */
    private static final List<Class<?>> IMMUTABLE_TYPES = Arrays.asList(
            String.class, Boolean.class, Character.class, Byte.class, Short.class, Integer.class, Long.class,
            Float.class, Double.class, BigInteger.class, BigDecimal.class, Class.class, Locale.class, Pattern.class,
            Charset.class, DateTimeFormatter.class);

    /** Fields in which the JDK's maps cache their views. Filling one does not change the map. */
    private static final List<String> MAP_VIEWS = Arrays.asList("keySet", "entrySet", "values", "navigableKeySet");

    private static final ClassValue<Field[]> FIELDS = new ClassValue<Field[]>() {
        @Override
        protected Field[] computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            for (Class<?> each = type; each != null && each != Enum.class; each = each.getSuperclass()) {
                for (Field field : each.getDeclaredFields()) {
                    boolean view = each.getClassLoader() == null && Map.class.isAssignableFrom(each)
                            && MAP_VIEWS.contains(field.getName());
                    if (!view && !Modifier.isStatic(field.getModifiers())) {
                        field.setAccessible(true);
                        fields.add(field);
                    }
                }
            }
            return fields.toArray(new Field[0]);
        }
    };

    /** This list and the next two run in parallel, with one entry for each saved field or array. */
    private final List<Object> holders = new ArrayList<>();
    /** The field of each holder, or null where the holder is an array. */
    private final List<Field> slots = new ArrayList<>();
    private final List<Object> values = new ArrayList<>();
    /** False if some state could not be read. Such a snapshot never counts as unchanged, and cannot be restored. */
    private boolean complete;
    /** If not null, each StringBuilder and StringBuffer is here with its length, and nothing else of it is saved. */
    private final Map<CharSequence, Integer> textLengths;

    HeapSnapshot(Object root, HookInstrumenter instrumenter) {
        this(root, instrumenter, null);
    }

    /** For {@link #hasOnlyGrown}. */
    static HeapSnapshot withLengthsOfTexts(Object root, HookInstrumenter instrumenter) {
        return new HeapSnapshot(root, instrumenter, new IdentityHashMap<>());
    }

    private HeapSnapshot(Object root, HookInstrumenter instrumenter, Map<CharSequence, Integer> textLengths) {
        this.textLengths = textLengths;
        try {
            complete = walk(root, instrumenter);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError closed) {
            complete = false;
        }
    }

    /** Whether a value has no state to save. */
    static boolean isLeaf(Object value) {
        if (value == null || value instanceof String || value == System.out || value == System.err) {
            return true;
        }
        Class<?> type = value.getClass();
        if (type.getClassLoader() != null) {
            return false;
        }
        for (Class<?> leaf : IMMUTABLE_TYPES) {
            if (leaf.isInstance(value)) {
                return true;
            }
        }
        return value instanceof Enum
                || type.getName().startsWith("java.time.") && type.getName().indexOf('.', "java.time.".length()) < 0;
    }

    boolean isImmutable() {
        return complete && holders.isEmpty();
    }

    /** The objects that have a field or an element that can change. */
    List<Object> holders() {
        return holders;
    }

    boolean isUnchanged() {
        try {
            for (int i = 0; complete && i < holders.size(); i++) {
                Field slot = slots.get(i);
                Object before = values.get(i);
                Object holder = holders.get(i);
                if (slot == null ? !sameElements(holder, before) : !sameValue(slot, slot.get(holder), before)) {
                    return false;
                }
            }
            return complete;
        } catch (IllegalAccessException closed) {
            return false;
        }
    }

    /** Whether a text is longer, and all but the texts is as it was. */
    boolean hasOnlyGrown() {
        return isUnchanged() && textLengths.entrySet().stream().anyMatch(it -> it.getKey().length() > it.getValue());
    }

    /** Writes the saved values back. Returns false if the snapshot is incomplete. */
    boolean restore() throws IllegalAccessException {
        for (int i = 0; complete && i < holders.size(); i++) {
            if (slots.get(i) == null) {
                System.arraycopy(values.get(i), 0, holders.get(i), 0, Array.getLength(values.get(i)));
            } else {
                slots.get(i).set(holders.get(i), values.get(i));
            }
        }
        return complete;
    }

    /** Saves all that is reachable from the root. Returns false if some of it cannot be seen. */
    private boolean walk(Object root, HookInstrumenter instrumenter) throws IllegalAccessException {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Object> pending = new ArrayDeque<>();
        pending.add(root);
        while (!pending.isEmpty()) {
            Object object = pending.remove();
            if (isLeaf(object) || !seen.add(object)) {
                continue;
            }
            if (textLengths != null && (object instanceof StringBuilder || object instanceof StringBuffer)) {
                textLengths.put((CharSequence) object, ((CharSequence) object).length());
                continue;
            }
            // A ThreadLocal keeps its state in the thread, and a method reference may read a text without any hook.
            boolean opaque = object instanceof ThreadLocal || textLengths != null && object.getClass().isSynthetic()
                    || !object.getClass().isArray() && instrumenter.isOpaque(object.getClass());
            if (opaque || seen.size() > MAX_OBJECTS) {
                return false;
            }
            if (object.getClass().isArray()) {
                saveArray(object, pending);
                continue;
            }
            for (Field field : FIELDS.get(object.getClass())) {
                Object value = field.get(object);
                if (!Modifier.isFinal(field.getModifiers())) {
                    save(object, field, value);
                }
                if (value != null && !field.getType().isPrimitive()) {
                    pending.add(value);
                }
            }
        }
        return true;
    }

    private void saveArray(Object array, Deque<Object> pending) {
        int length = Array.getLength(array);
        if (length > 0) {
            Object copy = Array.newInstance(array.getClass().getComponentType(), length);
            System.arraycopy(array, 0, copy, 0, length);
            save(array, null, copy);
        }
        for (Object element : array instanceof Object[] ? (Object[]) array : new Object[0]) {
            if (element != null) {
                pending.add(element);
            }
        }
    }

    private void save(Object holder, Field slot, Object value) {
        holders.add(holder);
        slots.add(slot);
        values.add(value);
    }

    private static boolean sameValue(Field slot, Object now, Object before) {
        return now == before || slot.getType().isPrimitive() && now.equals(before);
    }

    /** Compares primitive elements by value, and references by identity. */
    static boolean sameElements(Object array, Object copy) {
        if (!(array instanceof Object[])) {
            return Objects.deepEquals(array, copy);
        }
        Object[] now = (Object[]) array;
        Object[] before = (Object[]) copy;
        for (int i = 0; i < now.length; i++) {
            if (now[i] != before[i]) {
                return false;
            }
        }
        return true;
    }
}
