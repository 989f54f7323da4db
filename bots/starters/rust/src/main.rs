//! A Spades bot. Its strategy is `choose_bid` and `choose_card`. Try it with `spar check .`
//!
//! A card is its rank, then its suit: "QH" is the queen of hearts. `eprintln!` writes to the log.

mod json;

use json::Json;

const RANKS: &str = "23456789TJQKALB"; // L and B are the little and big jokers.

/// Bid one trick per ace, king and spade after the third. Never bid 0, which means nil.
fn choose_bid(request: &Json) -> usize {
    let hand = request["hand"].strings();
    let high_cards = hand.iter().filter(|card| card.starts_with(['A', 'K']));
    let spades = hand.iter().filter(|card| card.ends_with('S'));
    let tricks = high_cards.count() + spades.count().saturating_sub(3);
    tricks.clamp(1, 13)
}

/// Lead the highest card. Otherwise play the lowest card that wins, or else the lowest.
fn choose_card(request: &Json) -> &str {
    let mut legal = request["legal"].strings();
    let trick = request["trick"].strings();
    legal.sort_by_key(|card| rank(card));
    if trick.is_empty() {
        return legal[legal.len() - 1];
    }
    let led = &trick[0][1..];
    let wins = |card: &str| trick.iter().all(|&t| strength(card, led) > strength(t, led));
    legal.iter().find(|card| wins(card)).unwrap_or(&legal[0])
}

fn rank(card: &str) -> usize {
    RANKS.find(&card[..1]).expect("a card begins with its rank")
}

/// Compare cards in a trick by this: spades are highest, then the suit that was led.
fn strength(card: &str, led: &str) -> (bool, bool, usize) {
    (card.ends_with('S'), card.ends_with(led), rank(card))
}

fn decide(request: &Json) -> Json {
    match request["type"].string() {
        "bid" => Json::Number(choose_bid(request) as f64),
        "play" => Json::String(choose_card(request).to_owned()),
        // Answer "hello", and the requests of other variants, with the first legal action.
        _ => request["legal"].items()[0].clone(),
    }
}

fn main() -> std::io::Result<()> {
    for line in std::io::stdin().lines() {
        let request = Json::parse(&line?);
        // A message without "legal" needs no reply.
        if request["legal"] != Json::Null {
            let (id, action) = (request["id"].integer(), decide(&request).dump());
            println!(r#"{{"id":{id},"action":{action}}}"#);
        }
    }
    Ok(())
}
