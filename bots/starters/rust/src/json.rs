//! A small JSON reader for the referee's messages. Examples: `request["seat"].integer()`,
//! `request["hand"].strings()`, `request["bids"].items()[0] == Json::Null`.

use std::ops::Index;

#[derive(Clone, Debug, PartialEq)]
pub enum Json {
    Null,
    Bool(bool),
    Number(f64),
    String(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    pub fn parse(mut line: &str) -> Json {
        read_value(&mut line)
    }

    pub fn integer(&self) -> i32 {
        match self {
            Json::Number(number) => *number as i32,
            other => panic!("{other:?} is not a number"),
        }
    }

    pub fn string(&self) -> &str {
        match self {
            Json::String(text) => text,
            other => panic!("{other:?} is not a string"),
        }
    }

    pub fn items(&self) -> &[Json] {
        match self {
            Json::List(items) => items,
            other => panic!("{other:?} is not a list"),
        }
    }

    pub fn strings(&self) -> Vec<&str> {
        self.items().iter().map(Json::string).collect()
    }

    /// Writes a string or an integer as JSON, for a reply.
    pub fn dump(&self) -> String {
        match self {
            Json::String(text) => format!("\"{text}\""),
            number => number.integer().to_string(),
        }
    }
}

impl Index<&str> for Json {
    type Output = Json;

    /// Returns `Json::Null` if there is no such field.
    fn index(&self, key: &str) -> &Json {
        let field = match self {
            Json::Object(fields) => fields.iter().find(|(name, _)| name == key),
            _ => None,
        };
        field.map_or(&Json::Null, |(_, value)| value)
    }
}

/// Skips `mark` if it comes next, and returns whether it did.
///
/// The referee's JSON is well formed, so commas and colons can be skipped like spaces.
fn skip(rest: &mut &str, mark: char) -> bool {
    let next = rest.trim_start_matches([' ', '\t', ',', ':']);
    *rest = next.strip_prefix(mark).unwrap_or(next);
    next.starts_with(mark)
}

fn read_value(rest: &mut &str) -> Json {
    if skip(rest, '{') {
        let mut fields = Vec::new();
        while !skip(rest, '}') {
            fields.push((read_value(rest).string().to_owned(), read_value(rest)));
        }
        Json::Object(fields)
    } else if skip(rest, '[') {
        let mut items = Vec::new();
        while !skip(rest, ']') {
            items.push(read_value(rest));
        }
        Json::List(items)
    } else if skip(rest, '"') {
        let (bytes, mut end) = (rest.as_bytes(), 0);
        while bytes[end] != b'"' {
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        let text = rest[..end].to_owned();
        *rest = &rest[end + 1..];
        Json::String(text)
    } else {
        let (word, after) = rest.split_at(rest.find([' ', ',', ']', '}']).unwrap_or(rest.len()));
        *rest = after;
        match word {
            "null" => Json::Null,
            "true" | "false" => Json::Bool(word == "true"),
            _ => Json::Number(word.parse().expect("a number")),
        }
    }
}
