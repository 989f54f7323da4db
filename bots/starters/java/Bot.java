import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Comparator;
import java.util.List;

/**
 * A Spades bot. Its strategy is chooseBid and chooseCard. Try it with `spar check .`
 *
 * <p>A card is its rank, then its suit: "QH" is the queen of hearts. System.err goes to the log.
 */
public class Bot {
    static final String RANKS = "23456789TJQKALB"; // L and B are the little and big jokers.

    /** Bid one trick per ace, king and spade after the third. Never bid 0, which means nil. */
    static int chooseBid(Json request) {
        int highCards = 0;
        int spades = 0;
        for (String card : request.get("hand").strings()) {
            if (card.charAt(0) == 'A' || card.charAt(0) == 'K') highCards++;
            if (card.charAt(1) == 'S') spades++;
        }
        int tricks = highCards + Math.max(spades - 3, 0);
        return Math.min(Math.max(tricks, 1), 13);
    }

    /** Lead the highest card. Otherwise play the lowest card that wins, or else the lowest. */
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

    /** Compare cards in a trick by this: spades are highest, then the suit that was led. */
    static int strength(String card, char led) {
        if (card.charAt(1) == 'S') return 200 + rank(card);
        if (card.charAt(1) == led) return 100 + rank(card);
        return rank(card);
    }

    static Json decide(Json request) {
        return switch (request.get("type").string()) {
            case "bid" -> new Json(chooseBid(request));
            case "play" -> new Json(chooseCard(request));
            // Answer "hello", and the requests of other variants, with the first legal action.
            default -> request.get("legal").get(0);
        };
    }

    public static void main(String[] arguments) {
        new BufferedReader(new InputStreamReader(System.in)).lines().forEach(line -> {
            Json request = Json.parse(line);
            if (request.get("legal").isNull()) return; // A message without "legal" needs no reply.
            String action = decide(request).dump();
            System.out.println("{\"id\":" + request.get("id").dump() + ",\"action\":" + action + "}");
        });
    }
}
