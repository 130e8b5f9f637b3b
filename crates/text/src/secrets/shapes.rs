//! Secrets that give themselves away by a prefix or by where they stand.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{is_placeholder, is_words};

/// Vendors' keys. One may follow an escaped line break, as in JSON.
const KEYS: &str = r"(?x-u) (?: \b | \\[nrt] ) (?<secret>
    (?: sk- | [sr]k_ | whsec_ | gh[pousr]_ | github_pat_ | gl(?:pat|rt|dt|ptt)- | glsa_
      | xox[a-z]- | xapp- | xai- | pplx- | tvly- | nvapi- | csk- | lin_api_ | dckr_pat_
      | GOCSPX- | ya29\. | hvs\. | AGE-SECRET-KEY- | sntry[su]_ | shp(?:at|ss|ca)_ | syt_
      | do[opr]_v1_ | tskey- | lsv2_ | pcsk_ | sb_secret_ | ATATT ) [\w-]{10,}
  | (?: hf_ | gsk_ | r8_ | npm_ | ntn_ | sbp_ | fal_ | fw_ | exa_ | fc- | key- | dapi | secret_ )
    [[:alnum:]]{24,}
  | pypi-[\w-]{40,}
  | (?: AKIA | ASIA ) [A-Z0-9]{16} \b
  | AIza [\w-]{30,}
  | SG \. [\w-]{16,} \. [\w-]{16,}
  | eyJ [\w-]{8,} \. [\w-]{8,} \. [\w-]*                    # JSON Web Token
  | [MNO] [\w-]{23,25} \. [\w-]{6} \. [\w-]{27,}            # Discord bot
)";

/// Secrets in a known place. Exactly one group takes part in a match, and holds the secret.
const PLACES: &str = r#"(?x-u)
    ( -----BEGIN [A-Z0-9\ ]* PRIVATE\ KEY (?:\ BLOCK)? -----
      (?: (?: -? [\s!-,.-~] )+ -----END [A-Z0-9\ ]+ -----
        | (?: (?: \s | \\[rn] )+ [[:alnum:]+/=]{16,} )+ ) )  # cut short
  | :// [\w.%+~-]* : ( [!-~--[/"'`<>]]+ ) @ [\w\[]
  | :// ( [\w-]{24,} ) @ \w
  | (?i: authorization ) \\?["']? \ * [:=] \ * \\?["']?
    (?i: (?: bearer | basic | token | bot | apikey ) \ + )? ( [\w.~+/=-]{8,} )
  | \b (?i: bearer ) \ + ( [\w.~+/=-]{16,} )
  | \b (?: Set- )? Cookie: \ * ( [\w.-]+ = [\ -~--["'`\\]]{8,} )
  | \b (?: bot )? [0-9]{8,12} : ( AA [\w-]{30,} )            # Telegram bot
  | (?: hooks\.slack\.com/services | discord(?:app)?\.com/api/webhooks ) / ( [\w/-]{20,} )
  | [?&] (?: key | sig | (?: X-Amz- )? [Ss]ignature ) = ( [\w%.~+/=-]{16,} )
  | \ (?: -u | --user ) [\ =] ["']? [[:alpha:]][\w.@-]* : ( [!-~--["'`]]{4,} )
  | \b (?: sshpass \ + -p \ * | mysql \w* (?: \ + [\w.=-]+ ){0,8} \ + -p ) ["']? ( [!-~--["'`]]+ )
  | <(?i: password )> ( [!-~--[<]]+ ) </
"#;

static KEY: LazyLock<Regex> = LazyLock::new(|| crate::pattern(KEYS));
static PLACE: LazyLock<Regex> = LazyLock::new(|| crate::pattern(PLACES));

pub(super) fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    let keys = KEY
        .captures_iter(text)
        .filter_map(|found| found.name("secret"))
        .filter(|key| key.as_str().starts_with("AKIA") || !is_words(key.as_str()));
    let placed = PLACE.captures_iter(text).filter_map(|found| {
        let secret = found.iter().skip(1).flatten().next()?;
        // "Bearer authentication" and "authorization: required" are prose.
        let may_be_prose = found[0].starts_with(['a', 'A', 'b', 'B']);
        let is_prose = may_be_prose && is_words(secret.as_str());
        (!is_prose && !is_placeholder(secret.as_str())).then_some(secret)
    });
    keys.chain(placed).map(|secret| secret.range())
}
