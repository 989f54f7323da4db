import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * As much JSON as the referee's messages need: request.get("seat").integer(),
 * request.get("hand").strings(), request.get("bids").get(0).isNull().
 */
record Json(Object value) {
    static Json parse(String line) {
        return new Parser(line).take();
    }

    /** A null value if there is no such field. */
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

    /** A string or an integer, as it goes into a reply. */
    String dump() {
        return value instanceof String text ? '"' + text + '"' : Integer.toString(integer());
    }

    private static final class Parser {
        private final String line;
        private int at;

        Parser(String line) {
            this.line = line;
        }

        /** The referee's JSON is well formed, so commas and colons can be skipped like spaces. */
        char peek() {
            while (" \t,:".indexOf(line.charAt(at)) >= 0) at++;
            return line.charAt(at);
        }

        Json take() {
            char first = peek();
            int start = at++;
            if (first == '{') {
                Map<String, Json> fields = new HashMap<>();
                while (peek() != '}') fields.put(take().string(), take());
                at++;
                return new Json(fields);
            }
            if (first == '[') {
                List<Json> items = new ArrayList<>();
                while (peek() != ']') items.add(take());
                at++;
                return new Json(items.toArray(new Json[0]));
            }
            if (first == '"') {
                while (line.charAt(at) != '"') at += line.charAt(at) == '\\' ? 2 : 1;
                return new Json(line.substring(start + 1, at++));
            }
            while (" ,]}".indexOf(line.charAt(at)) < 0) at++;
            return new Json(switch (first) {
                case 'n' -> null;
                case 't', 'f' -> first == 't';
                default -> Double.valueOf(line.substring(start, at));
            });
        }
    }
}
