import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A small JSON reader for the referee's messages. Examples: request.get("seat").integer(),
 * request.get("hand").strings(), request.get("bids").get(0).isNull().
 */
record Json(Object value) {
    static Json parse(String line) {
        return new Parser(line).readValue();
    }

    /** Returns a null value if there is no such field. */
    Json get(String key) {
        return ((Map<?, ?>) value).get(key) instanceof Json field ? field : new Json(null);
    }

    Json get(int index) {
        return items().get(index);
    }

    List<Json> items() {
        return List.of((Json[]) value);
    }

    List<String> strings() {
        List<String> strings = new ArrayList<>();
        for (Json item : items()) strings.add(item.string());
        return strings;
    }

    String string() {
        return (String) value;
    }

    int integer() {
        return ((Number) value).intValue();
    }

    boolean bool() {
        return (Boolean) value;
    }

    boolean isNull() {
        return value == null;
    }

    /** Writes a string or an integer as JSON, for a reply. */
    String dump() {
        return value instanceof String text ? '"' + text + '"' : Integer.toString(integer());
    }

    private static final class Parser {
        private final String line;
        private int position;

        Parser(String line) {
            this.line = line;
        }

        /** The referee's JSON is well formed, so commas and colons can be skipped like spaces. */
        char peek() {
            while (" \t,:".indexOf(line.charAt(position)) >= 0) position++;
            return line.charAt(position);
        }

        Json readValue() {
            char first = peek();
            int start = position++;
            if (first == '{') {
                Map<String, Json> fields = new HashMap<>();
                while (peek() != '}') fields.put(readValue().string(), readValue());
                position++;
                return new Json(fields);
            }
            if (first == '[') {
                List<Json> items = new ArrayList<>();
                while (peek() != ']') items.add(readValue());
                position++;
                return new Json(items.toArray(new Json[0]));
            }
            if (first == '"') {
                while (line.charAt(position) != '"') {
                    position += line.charAt(position) == '\\' ? 2 : 1;
                }
                return new Json(line.substring(start + 1, position++));
            }
            while (" ,]}".indexOf(line.charAt(position)) < 0) position++;
            return new Json(switch (first) {
                case 'n' -> null;
                case 't', 'f' -> first == 't';
                default -> Double.valueOf(line.substring(start, position));
            });
        }
    }
}
