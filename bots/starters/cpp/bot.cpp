// A Spades bot. Its strategy is choose_bid and choose_card. Try it with `spar check .`
//
// A card is its rank, then its suit: "QH" is the queen of hearts. std::cerr writes to the log.

#include <algorithm>
#include <iostream>

#include "json.hpp"

using Card = std::string;

constexpr std::string_view RANKS = "23456789TJQKALB";  // L and B are the little and big jokers.

int rank(const Card& card) { return static_cast<int>(RANKS.find(card[0])); }

// Compare cards in a trick by this: spades are highest, then the suit that was led.
int strength(const Card& card, char led) {
    if (card[1] == 'S') return 200 + rank(card);
    if (card[1] == led) return 100 + rank(card);
    return rank(card);
}

// Bid one trick per ace, king and spade after the third. Never bid 0, which means nil.
int choose_bid(const Json& request) {
    int high_cards = 0, spades = 0;
    for (const Card& card : request["hand"].strings()) {
        high_cards += card[0] == 'A' || card[0] == 'K';
        spades += card[1] == 'S';
    }
    return std::clamp(high_cards + std::max(spades - 3, 0), 1, 13);
}

// Lead the highest card. Otherwise play the lowest card that wins, or else the lowest.
Card choose_card(const Json& request) {
    std::vector<Card> legal = request["legal"].strings(), trick = request["trick"].strings();
    std::stable_sort(legal.begin(), legal.end(), [](auto& a, auto& b) { return rank(a) < rank(b); });
    if (trick.empty()) return legal.back();
    char led = trick[0][1];
    int best = 0;
    for (const Card& card : trick) best = std::max(best, strength(card, led));
    for (const Card& card : legal)
        if (strength(card, led) > best) return card;
    return legal.front();
}

Json decide(const Json& request) {
    if (request["type"].text == "bid") return choose_bid(request);
    if (request["type"].text == "play") return choose_card(request);
    // Answer "hello", and the requests of other variants, with the first legal action.
    return request["legal"][0];
}

int main() {
    std::ios::sync_with_stdio(false);
    for (std::string line; std::getline(std::cin, line);) {
        Json request = Json::parse(line);
        if (request["legal"].is_null()) continue;  // A message without "legal" needs no reply.
        std::cout << "{\"id\":" << request["id"].dump() << ",\"action\":" << decide(request).dump()
                  << "}" << std::endl;
    }
}
