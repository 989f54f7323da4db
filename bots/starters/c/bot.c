// A Spades bot. Its strategy is choose_bid and choose_card. Try it with `spar check .`
//
// A card is its rank, then its suit: "QH" is the queen of hearts. stderr goes to the log.

#include <stdio.h>
#include <string.h>

#include "json.h"

static const char RANKS[] = "23456789TJQKALB";  // L and B are the little and big jokers.

static char suit(Json card) { return json_text(card)[1]; }

static int rank(Json card) { return (int)(strchr(RANKS, json_text(card)[0]) - RANKS); }

// Compare cards in a trick by this: spades are highest, then the suit that was led.
static int strength(Json card, char led) {
    if (suit(card) == 'S') return 200 + rank(card);
    if (suit(card) == led) return 100 + rank(card);
    return rank(card);
}

// Bid one trick per ace, king and spade after the third. Never bid 0, which means nil.
static int choose_bid(Json request) {
    int high_cards = 0, spades = 0;
    JSON_EACH(card, json_get(request, "hand")) {
        if (strchr("AK", json_text(card)[0])) high_cards++;
        if (suit(card) == 'S') spades++;
    }
    int tricks = high_cards + (spades > 3 ? spades - 3 : 0);
    if (tricks < 1) return 1;
    if (tricks > 13) return 13;
    return tricks;
}

// Lead the highest card. Otherwise play the lowest card that wins, or else the lowest.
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
    if (!lead) return highest;
    return winner ? winner : lowest;
}

int main(void) {
    static char request[1 << 16];
    while (fgets(request, sizeof request, stdin)) {
        Json type = json_get(request, "type"), legal = json_get(request, "legal");
        if (!legal) continue;  // A message without "legal" needs no reply.
        int id = json_int(json_get(request, "id"));
        if (json_is(type, "bid")) {
            printf("{\"id\":%d,\"action\":%d}\n", id, choose_bid(request));
        } else {
            // Answer "hello", and the requests of other variants, with the first legal action.
            Json action = json_is(type, "play") ? choose_card(request) : json_first(legal);
            printf("{\"id\":%d,\"action\":%.*s}\n", id, json_size(action), action);
        }
        fflush(stdout);  // The referee sees nothing until it is flushed.
    }
}
