package vrmltool;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Converts a slot's parts to and from the JSON of codec.py, and to VRML text. */
final class Codec {
    private Codec() {}

    static List<Object> initial(String type) {
        switch (type) {
            case "SFBool": return List.of(false);
            case "SFFloat": return List.of(0f);
            case "SFImage": return List.of(0, 0, 0);
            case "SFInt32": return List.of(0);
            case "SFNode": return Collections.singletonList(null);
            case "SFRotation": return List.of(0f, 0f, 1f, 0f);
            case "SFString": return List.of("");
            case "SFTime": return List.of(-1.0);
            case "SFVec2f": return List.of(0f, 0f);
            default: return List.of(0f, 0f, 0f);
        }
    }

    static Slot read(String type, Object json, Api api) {
        Slot slot = new Slot(type);
        List<?> given = json instanceof List ? (List<?>) json : Collections.singletonList(json);
        slot.parts.clear();
        for (Object part : given) {
            if (part instanceof List) unpack((List<?>) part, slot.parts);
            else slot.parts.add(readPart(type.substring(2), part, api));
        }
        return slot;
    }

    private static Object readPart(String kind, Object part, Api api) {
        switch (kind) {
            case "Bool": case "String": case "Time": return part;
            case "Node": return api.node(part);
            case "Image": case "Int32": return ((Double) part).intValue();
            default: return ((Double) part).floatValue();
        }
    }

    private static void unpack(List<?> pixels, List<Object> parts) {
        int components = (Integer) parts.get(2);
        for (Object pixel : pixels) {
            int packed = ((Double) pixel).intValue();
            for (int shift = components - 1; shift >= 0; shift--) parts.add((byte) (packed >> 8 * shift));
        }
    }

    private static List<Object> packed(List<Object> parts) {
        List<Object> pixels = new ArrayList<>();
        int components = (Integer) parts.get(2);
        for (int at = 3; at < parts.size(); at += components) {
            int pixel = 0;
            for (Object component : parts.subList(at, at + components)) pixel = pixel << 8 | (Byte) component & 0xFF;
            pixels.add(pixel);
        }
        return pixels;
    }

    static Object write(Slot slot, Api api) {
        List<Object> parts = new ArrayList<>(slot.parts);
        if (slot.type.equals("SFImage")) return List.of(parts.get(0), parts.get(1), parts.get(2), packed(parts));
        if (slot.type.endsWith("Node")) parts.replaceAll(api::number);
        if (slot.type.endsWith("String")) parts.replaceAll(text -> text == null ? "" : text);
        return slot.isMany() || slot.width > 1 ? parts : parts.get(0);
    }

    static String spell(Slot slot) {
        boolean isImage = slot.type.equals("SFImage");
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < (isImage ? 3 : slot.parts.size()); at++) {
            text.append(at == 0 ? "" : slot.isMany() && at % slot.width == 0 ? ", " : " ");
            text.append(spellPart(slot.parts.get(at)));
        }
        if (isImage) for (Object pixel : packed(slot.parts)) text.append(String.format(" 0x%X", pixel));
        return slot.isMany() ? "[" + text + "]" : text.toString();
    }

    private static String spellPart(Object part) {
        if (part instanceof Boolean) return (Boolean) part ? "TRUE" : "FALSE";
        if (part instanceof String) return '"' + ((String) part).replace("\\", "\\\\").replace("\"", "\\\"") + '"';
        return part == null ? "NULL" : part.toString();
    }
}
