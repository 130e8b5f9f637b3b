//! Secrets that give themselves away by a prefix or by where they stand.
//!
//! A search for all matches is quadratic if a pattern can run far and then fail, again and again.
//! So a repetition is bounded, or ends its pattern, or cannot cross that pattern's own opening.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::value::{Strength, Value, is_words};
use super::{after, before, words};

/// Vendors' keys. One may follow an escaped line break, as in JSON.
const KEYS: &str = concat!(r"(?x-u) (?: \b | \\[nrt] ) (?:", include_str!("keys.txt"), ")");

/// Where secrets stand, and what they must look like there. Each pattern's group is the secret.
const PLACES: [(Strength, &str); 16] = [
    (
        Strength::Plain,
        r"( -----BEGIN [A-Z0-9\ ]{0,20} PRIVATE\ KEY (?:\ BLOCK)? -----
            (?: (?: -? [\s!-,.-~] )+ -----END [A-Z0-9\ ]+ -----
              | (?: (?: \s | \\[rn] )+ [[:alnum:]+/=]{16,} )+ ) )  # cut short
        ",
    ),
    (Strength::Plain, r"\b (?: bot )? [0-9]{8,12} : ( AA [\w-]{30,} )"), // Telegram
    // A token in place of a user.
    (Strength::Mixed, r":// ( [\w-]{24,} ) (?: : (?: x-oauth-basic )? )? @ \w"),
    // A data source's name: `me:X@tcp(host)`.
    (Strength::Plain, r#"\w : ( [!-~--[:"'`/]]+ ) @ (?: tcp | unix ) \("#),
    (
        Strength::Mixed,
        r#"(?i: authorization ) \\?["']? \]? \ * (?: => | [:=,] ) \ * \\?["']?
           (?i: (?: bearer | basic | token | bot | api-?key | key | ssws | ntlm | negotiate ) \ + )?
           ( [\w.~+/=:|-]{8,} )"#,
    ),
    (Strength::Mixed, r"\b (?i: bearer ) \ + ( [\w.~+/=-]{16,} )"),
    (
        Strength::Plain,
        r#"(?i: cookie ) (?: \\?["']? (?: : | = | \ => ) | ["'] (?: , | \]\ ?= ) ) \ * \\?["']?
           ( [\w.-]+ = [!-~--["'`\\;]]+ (?: ;\ ? [\w.-]+ = [!-~--["'`\\;]]* )* )"#,
    ),
    (
        Strength::Random,
        r#"(?i: cookies? ) ["']? \ ? [:=] \ ? \{ \ ? ["'] [\w.-]+ ["'] : \ ? ["']
           ( [!-~--["']]+ )"#,
    ),
    (
        Strength::Mixed,
        r"(?: hooks\.slack\.com / (?: services | workflows | triggers )
           | webhook\.office\.com/webhookb2
           | discord(?:app)?\.com/api/webhooks | open\.feishu\.cn/open-apis/bot/v2/hook ) /
           ( [\w/@-]{20,} )",
    ),
    (
        Strength::Mixed,
        r"[?&] (?: key | sig | code | (?: X-Amz- | X-Goog- )? [Ss]ignature ) =
           ( [\w%.~+/=-]{16,} )",
    ),
    // A group's name, as in `docker run -u app:app`, has no capital or symbol.
    (
        Strength::Mixed,
        r#"\ (?: -u | --user ) [\ =] ["']? [[:alpha:]][\w.@-]* :
           ( [a-z0-9_.-]* [A-Z!@\#%^&*] [!-~--["'`]]* )"#,
    ),
    // `smtp.login("me", "X")`, `auth=("me", "X")`
    (
        Strength::Plain,
        r#"(?: \.login | [Aa]uth | Credentials? ) \ ? =? \ ? \(
           (?: ["'] [\w.@+-]+ ["'] | \w+ ) , \ * ["'] ( (?u: [^\ \n"'] )+ ) ["'] \)"#,
    ),
    // A password piped to a program that reads one.
    (
        Strength::Plain,
        r#"\b echo \ (?: -n\  )? ["']? (?: \w+ : )? ( (?u: [^\ \n"'|:] )+ ) ["']? \ * \| \ *
           (?: sudo\ -k?S | (?: sudo\  )? (?: chpasswd | passwd\ --stdin )
             | (?: \w+\  ){1,2} login \  (?: [!-~--[|]]+ \  )* --password-stdin )"#,
    ),
    (
        Strength::Plain,
        r#"(?: getConnection | mysqli (?: _connect )?
           | PDO ) \( [!-~--[,(]]+ , \ * [!-~--[,(]]+ , \ * ["'] ( [!-~--["']]+ ) ["']"#,
    ),
    (Strength::Plain, r#"\b net\ user\ [\w.-]+ \ "? ( [!-~--["/*]]+ ) "? \ /(?i: add )"#),
    // The group is empty: see `sql_password`.
    (
        Strength::Plain,
        r#"(?i: identified \s+ (?: with \s+ ['\w]+ \s+ )? by \s+ (?: password \s+ )? ) ( ) "#,
    ),
];

/// An address up to the colon that may bring in a password.
const USERS: &str = r"(?x-u) :// (?u: [^\ \n/?:\[] )* :";

static KEY: LazyLock<Regex> = LazyLock::new(|| crate::pattern(KEYS));
static PLACE: LazyLock<Regex> = LazyLock::new(|| crate::pattern(&places()));
static USER: LazyLock<Regex> = LazyLock::new(|| crate::pattern(USERS));
/// Most texts have none of the three, and are done with after one pass.
static ANY: LazyLock<Regex> = LazyLock::new(|| crate::pattern(&[KEYS, &places(), USERS].join("|")));

fn places() -> String {
    format!("(?x-u) {}", PLACES.map(|(_, place)| place).join("|"))
}

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    if !ANY.is_match(text) {
        return Vec::new();
    }
    let keys = KEY.find_iter(text).filter_map(|found| key(text, found.range()));
    let placed = PLACE.captures_iter(text).filter_map(|found| {
        let mut groups = found.iter().skip(1).zip(PLACES);
        let (secret, needs) = groups.find_map(|(group, (needs, _))| Some((group?, needs)))?;
        if secret.is_empty() {
            return sql_password(text, found.get_match().range());
        }
        let value = Value::exactly(text, secret.range())?;
        (value.strength() >= needs).then(|| value.range())
    });
    let in_addresses = USER.find_iter(text).filter_map(|user| url_password(text, user.end()));
    keys.chain(placed).chain(in_addresses).collect()
}

fn key(text: &str, found: Range<usize>) -> Option<Range<usize>> {
    let whole = &text[found.clone()];
    let key = if whole.starts_with('\\') { &whole[2..] } else { whole };
    let start = found.end - key.len();
    let key = key.trim_end_matches('.');
    // Amazon's keys may have no digit.
    let is_cloud_id = key.starts_with("AKIA");
    (is_cloud_id || !is_words(key)).then_some(start..start + key.len())
}

/// What follows `IDENTIFIED BY`, which is plain English too unless a statement leads up to it.
fn sql_password(text: &str, clause: Range<usize>) -> Option<Range<usize>> {
    let earlier = before(text, clause.start).to_lowercase();
    let statement = earlier.rsplit(';').next()?;
    let is_sql = text[clause.clone()].starts_with("IDENTIFIED")
        || ["create user", "alter user", "create role", "alter role", "'@'"]
            .iter()
            .any(|it| statement.contains(it))
        || statement.contains("grant ") && statement.contains(" to ");
    let value = Value::read(text, clause.end).filter(|_| is_sql)?;
    (value.is_quoted || !words::is_talk(value.text)).then(|| value.range())
}

/// The password at `at` in `user:password@host`. People leave its `@` and `/` unescaped.
fn url_password(text: &str, at: usize) -> Option<Range<usize>> {
    let near = after(text, at);
    let address = near.split(|c: char| c.is_whitespace() || "\"'`<>".contains(c)).next()?;
    let rest = address.split("://").next()?;
    let is_port = rest.starts_with(|c: char| c.is_ascii_digit())
        && rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['/', '?', ',', ';']);
    if is_port {
        return None;
    }
    // The host follows the last `@` before the path.
    let first = rest.find('@').filter(|&it| !rest[..it].ends_with('/'))?;
    let path = rest[first..].find(['/', '?']).map_or(rest.len(), |length| first + length);
    let password = &rest[..rest[..path].rfind('@')?];
    Value::exactly(text, at..at + password.len()).map(|value| value.range())
}
