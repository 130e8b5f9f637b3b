use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Keys are put together here, so that no scanner takes this file for a leak.
const BODY: &str = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";

/// Checks that exactly the `§` of each text is masked, when `secret` stands there.
#[track_caller]
fn check(secret: &str, texts: &[&str]) {
    let wrong: Vec<_> = texts
        .iter()
        .map(|text| (text.replace('§', MASK), mask(&text.replace('§', secret)).into_owned()))
        .filter(|(expected, masked)| masked != expected || mask(masked) != **expected)
        .collect();
    assert_eq!(wrong, []);
}

#[test]
fn vendors_keys_are_masked_wherever_they_stand() {
    let prefixes = "sk- sk-ant-api03- sk_live_ ghp_ github_pat_ glpat- xoxb- hf_ gsk_ npm_ AIza";
    let mut keys: Vec<_> = prefixes.split(' ').map(|prefix| format!("{prefix}{BODY}")).collect();
    let more = "gloas- hsk- am_ pscale_pw_ dp.pt. hvb. LTAI ABSK xkeysib- abc8Q~ pypi-AgEI";
    keys.extend(more.split(' ').map(|prefix| format!("{prefix}{BODY}")));
    keys.push(format!("AKIA{}", "EXAMPLE2".repeat(2)));
    keys.push(format!("eyJ{BODY}.eyJ{BODY}.{BODY}"));
    keys.push(format!("sk-{}", "abcdefghijklmnopqrstuvwxyz"));
    for key in keys {
        check(&key, &["§", "use § now.", "这是§请保存", r#"{"out": "a\n§\n"}"#, "KEY='§'"]);
    }
}

#[test]
fn private_keys_are_masked_even_when_cut_short() {
    let start = format!("-----BEGIN RSA {0} KEY-----\n{BODY}\n{BODY}", "PRIVATE");
    let whole = format!("{start}\nAb==\n-----END RSA PRIVATE KEY-----");
    for key in [whole.replace('\n', "\\n"), whole, start] {
        check(&key, &["mine:\n§\nis it valid?"]);
    }
}

#[test]
fn headers_and_addresses_lose_only_the_credential() {
    check(
        BODY,
        &[
            "curl -H 'Authorization: Bearer §' example.com",
            r#"{"Authorization": "Basic §"}"#,
            "x-api-key: §",
            "https://§@example.com/repo.git",
            "https://example.com/?token=§&page=2",
            "https://hooks.slack.com/services/§",
            "the token is §.",
            "STRIPE_KEY=§",
        ],
    );
    check("p@ss!", &["postgres://app:§@db:5432/main", "redis://:§@cache", "curl -u me:§ host"]);
}

#[test]
fn assignments_are_masked_in_prose_shell_json_and_yaml() {
    let settings = [
        "password=§",
        "export DB_PASS=§ && run",
        "PGPASSWORD='§' psql",
        "login --password § --verbose",
        "mysql -u root -p§ shop",
        r#"{"user": "me", "password": "§"}"#,
        r#""{\"client_secret\": \"§\"}""#,
        "db:\n  password: §\n  port: 5432",
        "api_key = \"§\"",
        "**Password:** `§`",
        "<password>§</password>",
        "Server=db;Password=§;Port=1",
    ];
    check("swordfish", &settings);
    check("hunter2!", &settings);
    check("my-secret-key", &settings);
    check(
        "hunter2",
        &[
            "my password is §, keep it",
            "The password for the router is §.",
            "log in with password § please",
            "Das Passwort lautet §",
            "пароль: § от базы",
            "密码是§，别外传",
        ],
    );
    check("correct horse \\\" staple", &["passphrase: \"§\""]);
    check(&BODY.repeat(40), &["token=§ next"]);
}

#[test]
fn hashes_code_and_talk_about_secrets_stay() {
    check(
        "",
        &[
            "commit 3f786850e387550fdab836ed7e6dc881de23001b",
            "id: 123e4567-e89b-12d3-a456-426614174000",
            "max_tokens=4096, token_count: 12345678, token = lexer.next_token()",
            "connect(user=user, password=password, api_key=key)",
            "password = os.environ[\"DB_PASSWORD\"]",
            "password = args.pw",
            "fn login(password: &str, api_key: Option<String>, token: Token2)",
            "password: str\napi_key: none",
            "if password == other:",
            "self.api_key = new_api_key\nSet the API key programmatically",
            "KEY=$OTHER_API_KEY BASE_URL=https://example.com/v1",
            "PASSWORD=$DB_PASSWORD API_KEY=${KEY} api_key: <your key>",
            "Authorization: Bearer $TOKEN, or Bearer authentication-scheme",
            "The password is wrong. Password: at least twelve letters",
            "Use password hashing with bcrypt, and reset the password to something new",
            "private_key: ~/.ssh/id_ed25519",
            "task-management-system-2024 uses sk-learn-pipelines and hf_hub_download",
            "https://example.com:8080/a@b ssh://git@example.com docker run -u 1000:1000",
            "PRIMARY_KEY = \"id\"; eos_token = \"</s>\"",
        ],
    );
}

/// The lines of a file of cases, with their line breaks.
fn cases(file: &str) -> impl Iterator<Item = String> {
    let is_case = |line: &&str| !line.is_empty() && !line.starts_with("# ");
    file.lines().filter(is_case).map(|line| line.replace('⏎', "\n"))
}

#[test]
fn each_secret_is_masked_in_each_setting() {
    for group in include_str!("masked.txt").split("\n@ ").skip(1) {
        let (secrets, settings) = group.split_once('\n').unwrap();
        let settings: Vec<_> = cases(settings).collect();
        let settings: Vec<_> = settings.iter().map(String::as_str).collect();
        secrets.split(" | ").for_each(|secret| check(secret, &settings));
    }
}

#[test]
fn look_alikes_stay() {
    let changed = |text: String| Some(mask(&text).into_owned()).filter(|masked| *masked != text);
    assert_eq!(cases(include_str!("kept.txt")).filter_map(changed).collect::<Vec<_>>(), [""; 0]);
}

/// Each would take minutes if a rule read on to the end of the text from every cue.
#[test]
fn long_runs_of_cues_are_read_to_the_end() {
    let cues =
        ["pw", "pw=\"", "key=$", "密码", "curl -u ", "://a:", "sk-", "cookie=a=${", "echo a "];
    for cue in cues {
        let text = format!("{}\nghp_{BODY}", cue.repeat(20_000));
        assert!(mask(&text).ends_with(MASK), "{cue}");
    }
}

/// Pieces of the cases, cut anywhere and joined by signs and by characters of any script.
fn text() -> impl Strategy<Value = String> {
    let lines = cases(concat!(include_str!("masked.txt"), include_str!("kept.txt")));
    let secrets = proptest::sample::select(&["monkey", "hunter2", "пароль", BODY, MASK][..]);
    let line = proptest::sample::select(lines.collect::<Vec<_>>());
    let piece = (line, secrets, 0..12_usize, 0..80_usize, "([ \n=:,;\"'`\\\\()<>|@-]|.){0,2}");
    let piece = piece.prop_map(|(line, secret, skipped, taken, joint)| {
        let line = line.replace('§', secret);
        line.chars().skip(skipped.saturating_sub(6)).take(taken).chain(joint.chars()).collect()
    });
    proptest::collection::vec(piece, 0..8).prop_map(|pieces: Vec<String>| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_key_is_masked_amid_any_text(before in text(), after in text()) {
        let key = BODY.to_lowercase();
        let text = format!("{before} ghp_{key} {after}");
        prop_assert!(!mask(&text).contains(&key));
    }

    #[test]
    fn masking_twice_changes_nothing(text in text()) {
        let masked = mask(&text);
        prop_assert_eq!(mask(&masked), &*masked);
    }

    #[test]
    fn text_outside_the_masks_stays_byte_for_byte(text in text()) {
        let kept: Vec<_> = mask(&text).split(MASK).map(regex::escape).collect();
        let original = crate::pattern(&format!("(?s)^{}$", kept.join(".+")));
        prop_assert!(original.is_match(&text));
    }

    #[test]
    fn text_without_a_cue_is_not_copied(text in "[\\PL--/]*") {
        prop_assert!(matches!(mask(&text), Cow::Borrowed(_)));
    }
}
