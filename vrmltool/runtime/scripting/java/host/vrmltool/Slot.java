package vrmltool;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The value behind a field object of any type, in either API, as one flat list of parts: boxed numbers,
 * strings or nodes. An image is its width, height and components, and then a Byte for each component.
 */
public final class Slot {
    public final String type;
    public String name;
    public String access;
    final int width; // parts in one element
    List<Object> parts = new ArrayList<>();
    Binding binding; // null if the value belongs to no field

    /** Make a slot with the type's initial value. */
    public Slot(String type) {
        this.type = type;
        width = type.endsWith("Rotation") ? 4 : type.endsWith("Vec2f") ? 2 : type.matches("..(Vec3f|Color)") ? 3 : 1;
        if (!isMany()) parts.addAll(Codec.initial(type));
    }

    boolean isMany() {
        return type.charAt(0) == 'M';
    }

    private <T> T read(Function<List<Object>, T> reading) {
        synchronized (Channel.LOCK) {
            if (binding != null) binding.refresh();
            return reading.apply(parts);
        }
    }

    private void change(boolean whole, Consumer<List<Object>> changing) {
        synchronized (Channel.LOCK) {
            if (binding != null && !binding.allowsChange(whole)) return;
            if (whole) parts = new ArrayList<>();
            else if (binding != null) binding.refresh();
            changing.accept(parts);
            if (binding != null) binding.changed();
        }
    }

    /** Where element `index` starts. It must be less than `size() + spare`. */
    private int start(int index, int spare) {
        if (index < 0 || index >= parts.size() / width + spare) throw new ArrayIndexOutOfBoundsException(index);
        return index * width;
    }

    public int size() {
        return read(List::size) / width;
    }

    public Object[] all() {
        return read(List::toArray);
    }

    @SuppressWarnings("unchecked")
    public <T> T part(int index) {
        return (T) read(all -> all.get(index));
    }

    public Object[] element(int index) {
        return read(all -> all.subList(start(index, 0), start(index, 0) + width).toArray());
    }

    /** Copy parts into the start of an array of any type, and return that. */
    public static <T> T fill(T array, Object[] parts) {
        if (Array.getLength(array) < parts.length) throw new ArrayIndexOutOfBoundsException(parts.length - 1);
        for (int at = 0; at < parts.length; at++) Array.set(array, at, parts[at]);
        return array;
    }

    public float[][] fillRows(float[][] rows) {
        Object[] all = all();
        for (int at = 0; at < all.length; at++) rows[at / width][at % width] = (Float) all[at];
        return rows;
    }

    public byte[] fillPixels(byte[] pixels) {
        Object[] all = all();
        return fill(pixels, Arrays.copyOfRange(all, 3, all.length));
    }

    public void set(Object... given) {
        change(true, all -> all.addAll(Arrays.asList(given)));
    }

    /** Set the value from the first `count` entries of any array. Only whole elements count, and one for an SF type. */
    public void setFrom(Object array, int count) {
        Object[] given = new Object[isMany() ? count - count % width : width];
        for (int at = 0; at < given.length; at++) given[at] = Array.get(array, at);
        set(given);
    }

    public void setRows(float[][] rows) {
        Object[] given = new Object[rows.length * width];
        for (int at = 0; at < given.length; at++) given[at] = rows[at / width][at % width];
        set(given);
    }

    public void setImage(int columns, int rows, int components, byte[] pixels) {
        int count = Math.multiplyExact(Math.multiplyExact(columns, rows), components);
        Object[] given = Arrays.copyOf(new Object[] {columns, rows, components}, 3 + count);
        for (int at = 0; at < count; at++) given[3 + at] = pixels[at];
        set(given);
    }

    public void put(int index, Object... element) {
        change(false, all -> {
            for (int at = 0; at < width; at++) all.set(start(index, 0) + at, element[at]);
        });
    }

    public void add(Object... element) {
        change(false, all -> all.addAll(Arrays.asList(element)));
    }

    public void insert(int index, Object... element) {
        change(false, all -> all.addAll(start(index, 1), Arrays.asList(element)));
    }

    public void delete(int index) {
        change(false, all -> all.subList(start(index, 0), start(index, 0) + width).clear());
    }

    /** Return a copy of the value that is bound to no field. */
    public Slot copy() {
        Slot copy = new Slot(type);
        copy.name = name;
        copy.set(all());
        return copy;
    }

    /** Return the value as it is written in VRML. */
    @Override
    public String toString() {
        return Codec.spell(copy());
    }
}
