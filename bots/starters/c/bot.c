// A Spades bot. Its strategy is choose_bid and choose_card. Try it with `spar check .`
//
// A card is its rank, then its suit: "QH" is the queen of hearts. stderr is the log.

#include <stdio.h>
#include <string.h>

#include "json.h"

static const char RANKS[] = "23456789TJQKALB";  // L and B are the little and the big joker.

static char suit(Json card) { return json_text(card)[1]; }

static int rank(Json card) { return (int)(strchr(RANKS, json_text(card)[0]) - RANKS); }

static int strength(Json card, char led) {
    return rank(card) + (suit(card) == 'S' ? 200 : suit(card) == led ? 100 : 0);
}

// A trick for each ace and king, and for each spade beyond the third. A bid of 0 is nil.
static int choose_bid(Json request) {
    int tricks = 0, spades = 0;
    JSON_EACH(card, json_get(request, "hand")) {
        if (strchr("AK", json_text(card)[0])) tricks++;
        if (suit(card) == 'S' && ++spades > 3) tricks++;
    }
    return tricks < 1 ? 1 : tricks > 13 ? 13 : tricks;
}

// Lead high. After that, win the trick as cheaply as possible, or else play low.
static Json choose_card(Json request) {
    Json trick = json_get(request, "trick"), lead = json_first(trick);
    char led = lead ? suit(lead) : 0;
    int best = 0;
    JSON_EACH(card, trick) {
        if (strength(card, led) > best) best = strength(card, led);
    }
    Json lowest = NULL, highest = NULL, winner = NULL;
    JSON_EACH(card, json_get(request, "legal")) {
        if (!lowest || rank(card) < rank(lowest)) lowest = card;
        if (!highest || rank(card) >= rank(highest)) highest = card;
        if (strength(card, led) > best && (!winner || rank(card) < rank(winner))) winner = card;
    }
    return !lead ? highest : winner ? winner : lowest;
}

int main(void) {
    static char request[1 << 16];
    while (fgets(request, sizeof request, stdin)) {
        Json type = json_get(request, "type"), legal = json_get(request, "legal");
        if (!legal) continue;
        int id = json_int(json_get(request, "id"));
        if (json_is(type, "bid")) {
            printf("{\"id\":%d,\"action\":%d}\n", id, choose_bid(request));
        } else {
            // The first legal action answers the greeting, and what only some variants ask.
            Json action = json_is(type, "play") ? choose_card(request) : json_first(legal);
            printf("{\"id\":%d,\"action\":%.*s}\n", id, json_size(action), action);
        }
        fflush(stdout);
    }
}
