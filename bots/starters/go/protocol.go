package main

import (
	"bufio"
	"encoding/json"
	"log"
	"os"
)

// Request is what the referee sends when it is this bot's turn.
type Request struct {
	Type   string
	ID     int
	Legal  []any
	BankMs int `json:"bank_ms"`

	Seat, Side, Round, Dealer, Leader int
	Hand, Trick                       []string
	History                           []Trick
	SpadesBroken                      bool `json:"spades_broken"`

	Bids                    []*int // per seat; a nil pointer until the seat has bid
	Tricks                  []int  // per seat
	Nils, Blind             []int  // the seats that bid nil, and blind nil
	Contracts, Scores, Bags []int  // per side

	// Only in "hello".
	Sides [][]int
	Rules map[string]any
	Seed  int64

	// Only in some variants.
	Card                       string
	Talk                       [][]*int
	Passed, Received, Discards []string
}

// Trick is a finished trick.
type Trick struct {
	Leader, Winner int
	Cards          []string
}

// LegalCards returns Legal as strings, for a request that asks for a card.
func (request Request) LegalCards() []string {
	cards := make([]string, len(request.Legal))
	for i, card := range request.Legal {
		cards[i] = card.(string)
	}
	return cards
}

// Serve answers each request with what decide returns, until stdin ends.
func Serve(decide func(Request) any) {
	lines, replies := bufio.NewScanner(os.Stdin), json.NewEncoder(os.Stdout)
	for lines.Scan() {
		var request Request
		err := json.Unmarshal(lines.Bytes(), &request)
		if request.Legal == nil {
			continue // A message without "legal" needs no reply.
		}
		if err == nil {
			err = replies.Encode(map[string]any{"id": request.ID, "action": decide(request)})
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
