// A Spades bot. Its strategy is chooseBid and chooseCard. Try it with `spar check .`
//
// A card is its rank, then its suit: "QH" is the queen of hearts. log.Println writes to the log.
package main

import (
	"sort"
	"strings"
)

const ranks = "23456789TJQKALB" // L and B are the little and big jokers.

// chooseBid bids one trick per ace, king and spade after the third. It never bids 0, which is nil.
func chooseBid(request Request) int {
	tricks, spades := 0, 0
	for _, card := range request.Hand {
		if card[0] == 'A' || card[0] == 'K' {
			tricks++
		}
		if card[1] == 'S' {
			spades++
			if spades > 3 {
				tricks++
			}
		}
	}
	switch {
	case tricks < 1:
		return 1
	case tricks > 13:
		return 13
	}
	return tricks
}

// chooseCard leads the highest card. Otherwise it plays the lowest that wins, or else the lowest.
func chooseCard(request Request) string {
	legal := request.LegalCards()
	sort.SliceStable(legal, func(i, j int) bool { return rank(legal[i]) < rank(legal[j]) })
	if len(request.Trick) == 0 {
		return legal[len(legal)-1]
	}
	led, best := request.Trick[0][1], 0
	for _, card := range request.Trick {
		if strength(card, led) > best {
			best = strength(card, led)
		}
	}
	for _, card := range legal {
		if strength(card, led) > best {
			return card
		}
	}
	return legal[0]
}

func rank(card string) int {
	return strings.IndexByte(ranks, card[0])
}

// strength compares cards in a trick: spades are highest, then the suit that was led.
func strength(card string, led byte) int {
	switch card[1] {
	case 'S':
		return rank(card) + 200
	case led:
		return rank(card) + 100
	}
	return rank(card)
}

func main() {
	Serve(func(request Request) any {
		switch request.Type {
		case "bid":
			return chooseBid(request)
		case "play":
			return chooseCard(request)
		}
		// Answer "hello", and the requests of other variants, with the first legal action.
		return request.Legal[0]
	})
}
