// A small JSON reader for the referee's messages. A value is a pointer into the line, so nothing is
// allocated. Examples: json_int(json_get(request, "seat")), json_is_null(json_at(bids, 0)).
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef const char *Json;

#define JSON_EACH(item, list) for (Json item = json_first(list); item; item = json_next(item))

static inline int json_int(Json number) { return atoi(number); }
static inline bool json_bool(Json value) { return *value == 't'; }
static inline bool json_is_null(Json value) { return *value == 'n'; }

// Returns a string's content. It ends with a quotation mark, not with a null character.
static inline const char *json_text(Json string) { return string + 1; }

static inline bool json_is(Json string, const char *text) {
    return strncmp(json_text(string), text, strlen(text)) == 0 && string[strlen(text) + 1] == '"';
}

// Returns the length of a value, in characters.
static inline int json_size(Json value) {
    if (!strchr("\"[{", *value)) return (int)strcspn(value, " ,]}");
    int size = 0, depth = 0;
    do {
        char letter = value[size++];
        depth += (letter == '[' || letter == '{') - (letter == ']' || letter == '}');
        if (letter == '"') {
            while (value[size] != '"') size += value[size] == '\\' ? 2 : 1;
            size++;
        }
    } while (depth > 0);
    return size;
}

// The referee's JSON is well formed, so commas and colons can be skipped like spaces.
static inline Json json_skip(const char *rest) {
    rest += strspn(rest, " \t\r\n,:");
    return strchr("]}", *rest) ? NULL : rest;
}

// Each of these returns NULL if there is no such item.
static inline Json json_first(Json list) { return json_skip(list + 1); }
static inline Json json_next(Json item) { return json_skip(item + json_size(item)); }

static inline Json json_at(Json list, int index) {
    JSON_EACH(item, list) {
        if (index-- == 0) return item;
    }
    return NULL;
}

static inline Json json_get(Json object, const char *key) {
    for (Json name = json_first(object); name; name = json_next(json_next(name)))
        if (json_is(name, key)) return json_next(name);
    return NULL;
}
