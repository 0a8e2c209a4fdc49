package vrmltool;

import java.util.ArrayList;
import java.util.List;

/** As much of JSON as the protocol uses: lists, strings, numbers, booleans and null. The JDK has no reader. */
final class Json {
    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    /** Every number is read as a Double. The text has no blank space outside its strings. */
    static Object read(String text) {
        return new Json(text).value();
    }

    private Object value() {
        char first = text.charAt(at);
        if (first == '[') return list();
        if (first == '"') return string();
        int start = at;
        while (text.charAt(at) != ',' && text.charAt(at) != ']') at++;
        if (first == 'n') return null;
        if (first == 't' || first == 'f') return first == 't';
        return Double.valueOf(text.substring(start, at));
    }

    private List<Object> list() {
        List<Object> items = new ArrayList<>();
        at++;
        while (text.charAt(at) != ']') {
            items.add(value());
            if (text.charAt(at) == ',') at++;
        }
        at++;
        return items;
    }

    private String string() {
        StringBuilder result = new StringBuilder();
        for (at++; text.charAt(at) != '"'; at++) {
            char next = text.charAt(at);
            if (next == '\\' && text.charAt(++at) == 'u') {
                next = (char) Integer.parseInt(text.substring(at + 1, at + 5), 16);
                at += 4;
            } else if (next == '\\') {
                next = "\b\f\n\r\t\"\\/".charAt("bfnrt\"\\/".indexOf(text.charAt(at)));
            }
            result.append(next);
        }
        at++;
        return result.toString();
    }

    /** Write ASCII only. A float is written with its own shortest digits, so that 0.1f arrives as 0.1. */
    static StringBuilder write(Object value, StringBuilder out) {
        if (value instanceof List) {
            out.append('[');
            String separator = "";
            for (Object item : (List<?>) value) {
                write(item, out.append(separator));
                separator = ",";
            }
            return out.append(']');
        }
        if (value instanceof String) {
            out.append('"');
            for (char next : ((String) value).toCharArray()) {
                if (next >= ' ' && next <= '~' && next != '"' && next != '\\') out.append(next);
                else out.append("\\u").append(Integer.toHexString(0x10000 | next), 1, 5);
            }
            return out.append('"');
        }
        return out.append(value instanceof Number && !Double.isFinite(((Number) value).doubleValue()) ? null : value);
    }
}
