// A Spades bot. Its strategy is choose_bid and choose_card. Try it with `spar check .`
//
// A card is its rank, then its suit: "QH" is the queen of hearts. std::cerr writes to the log.

#include <algorithm>
#include <iostream>

#include "json.hpp"

using Card = std::string;

constexpr std::string_view RANKS = "23456789TJQKALB";  // L and B are the little and the big joker.

int rank(const Card& card) { return static_cast<int>(RANKS.find(card[0])); }

int strength(const Card& card, char led) {
    return rank(card) + (card[1] == 'S' ? 200 : card[1] == led ? 100 : 0);
}

// A trick for each ace and king, and for each spade beyond the third. A bid of 0 is nil.
int choose_bid(const Json& request) {
    int high_cards = 0, spades = 0;
    for (const Card& card : request["hand"].strings()) {
        high_cards += card[0] == 'A' || card[0] == 'K';
        spades += card[1] == 'S';
    }
    return std::clamp(high_cards + std::max(spades - 3, 0), 1, 13);
}

// Lead high. After that, win the trick as cheaply as possible, or else play low.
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
    // The greeting, and the questions that only some variants ask.
    return request["legal"][0];
}

int main() {
    std::ios::sync_with_stdio(false);
    for (std::string line; std::getline(std::cin, line);) {
        Json request = Json::parse(line);
        if (request["legal"].is_null()) continue;
        std::cout << "{\"id\":" << request["id"].dump() << ",\"action\":" << decide(request).dump()
                  << "}" << std::endl;
    }
}
