// A small JSON reader for the referee's messages. Examples:
// request["seat"].integer(), request["hand"].strings(), request["bids"][0].is_null().
#pragma once

#include <string>
#include <string_view>
#include <vector>

struct Json {
    std::string text = "null";      // a string's content, or a number or word as it was written
    bool is_string = false;
    std::vector<Json> items;        // of a list or an object
    std::vector<std::string> keys;  // of an object

    Json() = default;
    Json(int number) : text(std::to_string(number)) {}
    Json(std::string content) : text(std::move(content)), is_string(true) {}

    static Json parse(std::string_view line) { return read_value(line); }

    bool is_null() const { return !is_string && text == "null"; }
    bool boolean() const { return text == "true"; }
    int integer() const { return std::stoi(text); }
    std::string dump() const { return is_string ? '"' + text + '"' : text; }

    std::vector<std::string> strings() const {
        std::vector<std::string> texts;
        for (const Json& item : items) texts.push_back(item.text);
        return texts;
    }

    const Json& operator[](size_t index) const { return items.at(index); }

    // Returns a null value if there is no such field.
    const Json& operator[](std::string_view key) const {
        static const Json null;
        for (size_t i = 0; i < keys.size(); i++)
            if (keys[i] == key) return items[i];
        return null;
    }

  private:
    // The referee's JSON is well formed, so commas and colons can be skipped like spaces.
    static char peek(std::string_view& rest) {
        rest.remove_prefix(rest.find_first_not_of(" \t\r\n,:"));
        return rest.front();
    }

    static Json read_value(std::string_view& rest) {
        Json value;
        char first = peek(rest);
        size_t length = 1;
        if (first == '[' || first == '{') {
            value.text.clear();
            rest.remove_prefix(1);
            while (peek(rest) != (first == '[' ? ']' : '}')) {
                if (first == '{') value.keys.push_back(read_value(rest).text);
                value.items.push_back(read_value(rest));
            }
        } else if (first == '"') {
            while (rest[length] != '"') length += rest[length] == '\\' ? 2 : 1;
            value = std::string(rest.substr(1, length++ - 1));
        } else {
            length = rest.find_first_of(" ,]}");
            value.text = rest.substr(0, length);
        }
        rest.remove_prefix(length);
        return value;
    }
};
