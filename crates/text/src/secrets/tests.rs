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

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_key_is_masked_amid_any_text(
        around in "(password|token|密码|[ =:\"'\\\\]|.){0,30}",
    ) {
        let text = format!("{around} ghp_{BODY} {around}");
        prop_assert!(!mask(&text).contains(BODY));
    }
}
