import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Comparator;
import java.util.List;

/**
 * A Spades bot. Its strategy is chooseBid and chooseCard. Try it with `spar check .`
 *
 * <p>A card is its rank, then its suit: "QH" is the queen of hearts. System.err is the log.
 */
public class Bot {
    static final String RANKS = "23456789TJQKALB"; // L and B are the little and the big joker.

    /** A trick for each ace and king, and for each spade beyond the third. A bid of 0 is nil. */
    static int chooseBid(Json request) {
        int highCards = 0;
        int spades = 0;
        for (String card : request.get("hand").strings()) {
            if (card.charAt(0) == 'A' || card.charAt(0) == 'K') highCards++;
            if (card.charAt(1) == 'S') spades++;
        }
        return Math.min(Math.max(highCards + Math.max(spades - 3, 0), 1), 13);
    }

    /** Lead high. After that, win the trick as cheaply as possible, or else play low. */
    static String chooseCard(Json request) {
        List<String> legal = request.get("legal").strings();
        List<String> trick = request.get("trick").strings();
        legal.sort(Comparator.comparingInt(Bot::rank));
        if (trick.isEmpty()) return legal.get(legal.size() - 1);
        char led = trick.get(0).charAt(1);
        int best = 0;
        for (String card : trick) best = Math.max(best, strength(card, led));
        for (String card : legal) {
            if (strength(card, led) > best) return card;
        }
        return legal.get(0);
    }

    static int rank(String card) {
        return RANKS.indexOf(card.charAt(0));
    }

    static int strength(String card, char led) {
        return rank(card) + (card.charAt(1) == 'S' ? 200 : card.charAt(1) == led ? 100 : 0);
    }

    static Json decide(Json request) {
        return switch (request.get("type").string()) {
            case "bid" -> new Json(chooseBid(request));
            case "play" -> new Json(chooseCard(request));
            // The greeting, and the questions that only some variants ask.
            default -> request.get("legal").get(0);
        };
    }

    public static void main(String[] arguments) {
        new BufferedReader(new InputStreamReader(System.in)).lines().forEach(line -> {
            Json request = Json.parse(line);
            if (request.get("legal").isNull()) return;
            String action = decide(request).dump();
            System.out.println("{\"id\":" + request.get("id").dump() + ",\"action\":" + action + "}");
        });
    }
}
