//! In a test case, `«` and `»` delimit the expected secrets. `#24` expands to 24 pseudorandom alphanumeric
//! characters, `#h32` to 32 hex digits and `#u` to a UUID.

use std::ops::Range;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const POSITIONAL: ValueContext = ValueContext::Argument { previous: None };

fn create_argument_context(previous: &str) -> ValueContext<'_> {
    ValueContext::Argument { previous: Some(previous) }
}

fn expand_template(template: &str) -> String {
    let mut state = 7_u64;
    let mut random = |alphabet: &[u8], len: usize| -> String {
        let mut next = || {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            char::from(alphabet[(state >> 33) as usize % alphabet.len()])
        };
        (0..len).map(|_| next()).collect()
    };
    let hex = b"0123456789abcdef";
    let alphanumeric: Vec<u8> = (b'0'..=b'z').filter(u8::is_ascii_alphanumeric).collect();
    let template = template.replace("#u", "#h8-#h4-#h4-#h4-#h12");
    let mut pieces = template.split('#');
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let (alphabet, spec) = piece.strip_prefix('h').map_or((&alphanumeric[..], piece), |spec| (hex, spec));
        let rest = spec.trim_start_matches(|c: char| c.is_ascii_digit());
        match spec[..spec.len() - rest.len()].parse() {
            Ok(len) => text += &(random(alphabet, len) + rest),
            Err(_) => text += &format!("#{piece}"),
        }
    }
    text
}

/// Returns a failure message if the ranges returned by `find` differ from those marked in `template`.
fn describe_mismatch(template: &str, find: impl Fn(&str) -> Vec<Range<usize>>) -> Option<String> {
    let expected = expand_template(template);
    let mut text = expected.replace(['«', '»'], "");
    for range in find(&text).into_iter().rev() {
        text.insert(range.end, '»');
        text.insert(range.start, '«');
    }
    (text != expected).then(|| format!("\nexpected {expected}\n  actual {text}"))
}

fn find_secret_ranges(value: &str, context: ValueContext) -> Vec<Range<usize>> {
    find_secrets_in_value(value, context).into_iter().map(|secret_match| secret_match.range).collect()
}

#[track_caller]
fn assert_marked_ranges(
    cases: &[(ValueContext, &str)],
    find: impl Fn(&str, ValueContext) -> Vec<Range<usize>>,
) {
    let failures: String = cases
        .iter()
        .filter_map(|&(context, case)| describe_mismatch(case, |text| find(text, context)))
        .collect();
    assert!(failures.is_empty(), "{failures}");
}

use ValueContext::{Command, Named, Url};

const SECRETS: &[(ValueContext, &str)] = &[
    (Named("API_KEY"), "«#32»"),
    (Named("mysqlPassword"), "«#9»"),
    (Named("DB_PASSWORD"), "«a b'\"$(id)`#\\é#12»"),
    (Named("PGPASSWORD"), "«sunshine»"),
    (Named("SMTP_PASS"), "«qwer tyui asdf ghjk»"),
    (Named("GH"), "«ghp_#36»"),
    (Named("MAIL"), "«key-#h32»"),
    (Named("MAIL"), "«#h32-us21»"),
    (Named("TASKS"), "«2/1204871930284756/1209384756102938:#h32»"),
    (Named("CRM"), "«00D#12!AQ#40.#30_#20»"),
    (Named("AWS_SECRET_ACCESS_KEY"), "«/#9/#29»"),
    (Named("MAX_BOT_TOKEN"), "«#h32»"),
    (Named("GITHUB_PAT_ORG"), "«#h40»"),
    (ValueContext::Argument { previous: Some("X-Api-Key") }, "«#16»"),
    (POSITIONAL, "/password:«#12»"),
    (Named("ODBC"), "Driver={SQL Server};Pwd={«#6;#6»};Uid=sa"),
    (Named("DB_PASSWORD"), "«$Password1»"),
    (Named("FIRECRAWL_API"), "«#h32»"),
    (Named("AWS_ACCESS_KEY_ID"), "«#20»"),
    (Named("AWS_SECRET_ACCESS_KEY"), "«/#12/#26»"),
    (Named("RAILWAY_TOKEN"), "«${#u}»"),
    (Named("Authorization"), "Bearer «#40»"),
    (Named("Authorization"), "Zoho-oauthtoken «#40»"),
    (Named("AUTH_HEADER"), "Basic «#22==»"),
    (Named("Cookie"), "«sid=#20; theme=dark»"),
    (Named("PRIVATE_KEY"), "«-----BEGIN EC PRIVATE KEY-----\n#64\n#20\n-----END EC PRIVATE KEY-----»"),
    (Named("GOOGLE_CREDENTIALS"), r#"{"private_key_id":"","private_key":"«#40\n#40»","client_id":"1"}"#),
    (Named("OPENAPI_MCP_HEADERS"), r#"{"Authorization": "Bearer «#40»", "Notion-Version": "2022-06-28"}"#),
    (Named("CONNECTION"), "Server=db;User Id=sa;Password=«#6 #6»;Encrypt=true"),
    (Named("STORAGE"), "AccountName=a;AccountKey=«#40/#20==»;EndpointSuffix=core.windows.net"),
    (Named("DSN"), "app:«#12»@tcp(db:3306)/shop"),
    (Named("DATABASE_URL"), "postgres://${env:USER}:«p@s/#10»@db/app"),
    (Named("SLACK_WEBHOOK_URL"), "https://hooks.slack.com/services/T0123/B0456/«#24»"),
    (Named("JDBC"), "jdbc:sqlserver://db:1433;user=sa;password=«#12»;encrypt=true"),
    (ValueContext::Argument { previous: Some("--api-key") }, "«#h32»"),
    (ValueContext::Argument { previous: Some("--key") }, "«#u»"),
    (ValueContext::Argument { previous: Some("-e") }, "DB_PASSWORD=«#6 x=#6»"),
    (ValueContext::Argument { previous: Some("--header") }, "Authorization: Bearer «#30»"),
    (ValueContext::Argument { previous: Some("--header") }, "X-Api-Key:«#h32»"),
    (ValueContext::Argument { previous: Some("-c") }, "export TOKEN=«#20» && srv --password '«#5 #5»' -v"),
    (POSITIONAL, "--figma-api-key=«#30»"),
    (POSITIONAL, "--env=API_KEY=«#h32»"),
    (POSITIONAL, "--env=DB_PASSWORD=«a;#6»"),
    (POSITIONAL, "API_KEY=\"«#h64»\""),
    (POSITIONAL, "«#32»"),
    (POSITIONAL, "«ATATT3xFfGF0#90=#h8»"),
    (POSITIONAL, "«sntrys_eyJ#9+#50==_#20/#22»"),
    (POSITIONAL, "«pat#14.#h64»"),
    (POSITIONAL, "«perm:#8==.#7=.#30»"),
    (POSITIONAL, "«pk_12345678_#h32»"),
    (POSITIONAL, "«dt0c01.#h24.#h64»"),
    (POSITIONAL, "FlyV1 «fm2_#60+/#60==»,«fm2_#60»"),
    (Named("OTEL_EXPORTER_OTLP_HEADERS"), "x-honeycomb-team=«#22»"),
    (POSITIONAL, "«#h40»"),
    (POSITIONAL, "redis://:«#12»@localhost:6379"),
    (POSITIONAL, "git+https://«#h40»@example.com/a/b.git"),
    (POSITIONAL, r#"{"host":"db","apiKey":"«#u»"}"#),
    (POSITIONAL, r#""{\"apiKey\":\"«#u»\"}""#),
    (POSITIONAL, r#"{"args":["--token","«#h20»"]}"#),
    (Command, "npx -y srv --token «#h24» --url=https://a.example/?key=«#20» --port 80"),
    (Command, "env API_KEY=«#h20» npx srv"),
    (Url, "https://example.com/mcp?profile=work&api_key=«#u»"),
    (Url, "https://mcp.example.com/api/s/«#60==»/mcp"),
    (Url, "https://mcp.example.com/«#u»/sse"),
    (Url, "https://example.com/mcp?config=«%7B%22apiKey%22%3A%22#20%22%7D»"),
];

#[test]
fn matches_only_secret_substring() {
    assert_marked_ranges(SECRETS, find_secret_ranges);
}

#[test]
fn finds_short_and_single_case_tokens() {
    let cases = [
        (Named("API_KEY"), "«QZKXWJVB»"),
        (Named("TOKEN"), "«48201739»"),
        (Named("SERVICE_KEY_2"), "«QZKXWJVBHGFQ»"),
        (Named("DB_PASSWORD"), "«$QZKXWJVB»"),
        (Named("GH"), "«ghp_QZKXWJVBHGFQKDZPXMWC»"),
        (Named("API_KEY"), "«${env:API_KEY:-#h32}»"),
        (Named("API_KEY"), "«${input:ghp_#36}»"),
        (create_argument_context("--key"), "«4821fcab»"),
        (create_argument_context("--auth"), "«admin:QZKXWJ7B»"),
        (create_argument_context("--read-only"), "«#h32»"),
        (POSITIONAL, "«QZKXWJVBHGFQKDZPXMWC»"),
        (Url, "https://example.com/api/key/«#h32»"),
        (Url, "https://example.com/mcp/«a1Zq7Kx2Wj9v»/sse"),
        (Url, "https://«#h16»@example.com/mcp"),
    ];
    assert_marked_ranges(&cases, find_secret_ranges);
}

#[test]
fn ignores_non_secrets_and_references() {
    let cases = [
        (Named("MAX_TOKENS"), "64000"),
        (Named("TOKEN_URL"), "https://example.com/token"),
        (Named("PROJECT_ID"), "#u"),
        (Named("CLIENT_ID"), "#32"),
        (Named("BUILD"), "#h40"),
        (Named("FIGMA_FILE_KEY"), "#22"),
        (Named("TOKEN_ENCODING"), "cl100k_base"),
        (Named("PASSWORD_HASHER"), "argon2id"),
        (Named("STRIPE_PUBLISHABLE_KEY"), "pk_test_#24"),
        (POSITIONAL, "perm-service-for-teams.v2.example"),
        (Named("STORAGE_KEY"), "saved-window-state"),
        (Named("TOKEN_HEADER"), "Authorization"),
        (Named("JIRA_PROJECT_KEY"), "SHOP2024"),
        (Named("GOOGLE_APPLICATION_CREDENTIALS"), "/etc/app/account"),
        (Named("API_KEY"), "${env:API_KEY}"),
        (Named("API_KEY"), "$API_KEY"),
        (Named("API_KEY"), "not-needed"),
        (Named("API_KEY"), "op://vault/#26/token"),
        (Named("PASSWORD"), "{env:PASSWORD}"),
        (Named("PASSWORD"), "•\u{2061}••\u{2063}•••"),
        (Named("TOKEN"), "mcpdesk-secret:#h32"),
        (Named("Authorization"), "Bearer ${env:MCP_S3_N8N_B2B_TOKEN_2}"),
        (Named("description"), "Token: see the wiki. Password: ask the team."),
        (create_argument_context("--key-file"), "/etc/app/key.pem"),
        (create_argument_context("--token"), "--verbose"),
        (create_argument_context("--no-password"), "my-server"),
        (create_argument_context("--token"), "mcpdesk-secret:#h32"),
        (create_argument_context("-e"), "GITHUB_TOKEN"),
        (create_argument_context("GITHUB_TOKEN"), "ghcr.io/github/github-mcp-server"),
        (create_argument_context("--header"), "Authorization:${AUTH}"),
        (POSITIONAL, "mcpdesk-secret:#h32"),
        (POSITIONAL, "postgres://app:mcpdesk-secret:#h32@db/app"),
        (POSITIONAL, r#"{"apiKey":"mcpdesk-secret:#h32"}"#),
        (POSITIONAL, "postgres://postgres:postgres@localhost/app"),
        (POSITIONAL, "image:1.2@sha256:#h64"),
        (POSITIONAL, "git+https://github.com/a/b@#h40"),
        (POSITIONAL, "/home/me/storage/#h32/server"),
        (POSITIONAL, "/tmp/.tmpQ7xK2Z/home/my app"),
        (POSITIONAL, "/Volumes/#12/#12"),
        (Named("TOKEN"), "ETHEREUM"),
        (Named("PASSWORD"), "$PGPASSWORD"),
        (Named("AUTH"), "KERBEROS"),
        (create_argument_context("-t"), "streamablehttp"),
        (create_argument_context("-p"), "qzkxwjvbhgfqkdzpxmwc"),
        (POSITIONAL, "GOOGLEAPPLICATIONCREDENTIALS"),
        (Url, "https://example.com/api/token/refresh"),
        (Url, "https://example.com/mcp/MyS3BucketTools/sse"),
        (POSITIONAL, "getAllUserIdsByOrganisationName"),
        (Url, "https://example.com:8443/projects/#u/mcp?user=a@b.example"),
    ];
    assert_marked_ranges(&cases, find_secret_ranges);
}

#[test]
fn derives_label_from_context() {
    let label =
        |value: &str, context| find_secrets_in_value(&expand_template(value), context).remove(0).label;
    assert_eq!(label("ghp_#36", Named("GH")), "GH");
    assert_eq!(label("#20", create_argument_context("--api-key")), "api-key");
    assert_eq!(label("X-Key: #20", create_argument_context("--header")), "X-Key");
    assert_eq!(label("https://a.example?api_key=#20", Url), "api_key");
    assert_eq!(label("mysql://a:#12@db", Named("DB_URL")), "PASSWORD");
    assert_eq!(label("#32", POSITIONAL), "TOKEN");
}

#[test]
fn text_scan_matches_value_scan() {
    for &(context, case) in SECRETS {
        let quoted = serde_json::to_string(case).unwrap();
        let text = match context {
            Named(name) => format!("{{\"{name}\": {quoted} \"next\": 1"),
            ValueContext::Argument { previous } => {
                format!("// [\"{}\",\n// {quoted}]", previous.unwrap_or("srv"))
            }
            Command => format!("\"command\": {quoted},"),
            Url => format!("\"url\": {quoted},"),
        };
        assert_marked_ranges(&[(context, &text)], |text, _| find_secrets_in_text(text));
    }
}

#[test]
fn finds_secrets_in_malformed_json_and_prose() {
    let cases = [
        "\"A\": \"${API_KEY:-«#h32»}\"",
        "// old key: «#h32»",
        "/* don't use «#24»*/",
        "# the password is «hunter22», ask first",
        "\"API_KEY\": \"«#h12»,\n\"MODE\": \"fast\"",
        "\"API_KEY: \"«#h12»\",",
        "\"API_KEY\" \"«#12»\"",
        "“DB_PASSWORD”： “«a b c»”,",
        "{env: {DB_PASSWORD: «sunshine», MODE: fast}}",
        "'token' => '«#h12»'",
        "Error: 401 for https://example.com/?token=«#12» (Authorization: Bearer «#h16»)",
        "«-----BEGIN PRIVATE KEY-----»\r\n«#64»\r\n«-----END PRIVATE KEY-----»",
        "Error: GITHUB_TOKEN is not set. Invalid token: expired",
        "\"args\": [\"-e\", \"GITHUB_TOKEN\", \"ghcr.io/github/github-mcp-server\"], \"PROJECT_ID\": \"#u\"",
    ];
    assert_marked_ranges(&cases.map(|case| (POSITIONAL, case)), |text, _| find_secrets_in_text(text));
}

#[test]
fn finds_placeholders() {
    let key = Named("API_KEY");
    let cases = [
        (key, "«<your key>»"),
        (key, "«YOUR_TOKEN_HERE»"),
        (key, "«ghp_xxxxxxxx»"),
        (key, "«sk-...»"),
        (key, "«changeme»"),
        (key, "«••••••»"),
        (key, "«my-api-key»"),
        (key, "«COLOQUE_SUA_CHAVE_AQUI»"),
        (key, "«你的密钥»"),
        (key, "«${YOUR_KEY}»"),
        (key, "«Paste your key here»"),
        (POSITIONAL, "/«path/to»/server.js"),
        (POSITIONAL, "postgres://app:«[YOUR-PASSWORD]»@db/app"),
        (Command, "«REPLACE_WITH_JAVA»"),
        (Url, "https://«your-org».example.com"),
        (key, "${env:API_KEY}"),
        (key, "{{API_KEY}}"),
        (key, "•\u{2061}•••\u{2063}•••"),
        (key, "#12xxx#20"),
        (create_argument_context("-e"), "GITHUB_TOKEN"),
        (Named("description"), "Put <your notes> here"),
        (Named("FROM"), "Ann <ann@example.com>"),
        (POSITIONAL, "You are a reviewer, so do your best to be brief"),
        (POSITIONAL, "srv[cli]"),
        (POSITIONAL, "./..."),
        (POSITIONAL, "src/**/*.rs"),
    ];
    assert_marked_ranges(&cases, |value, context| find_placeholder(value, context).into_iter().collect());
    for (context, case) in cases.into_iter().filter(|(_, case)| case.contains('«')) {
        assert_eq!(find_secrets_in_value(&case.replace(['«', '»'], ""), context), [], "{case}");
    }
}

#[test]
fn classifies_secret_names() {
    for name in
        ["API_KEY", "Authorization", "--token", "clientSecret", "X-Goog-Api-Key", "JIRA_PAT", "PGPASSWORD"]
    {
        assert!(is_secret_name(name), "{name}");
    }
    for name in
        ["MAX_TOKENS", "TOKEN_URL", "KEY_FILE", "PATH", "AUTHOR", "PUBLIC_KEY", "--no-auth", "MONKEY", ""]
    {
        assert!(!is_secret_name(name), "{name}");
    }
}

fn generate_token_sequence() -> impl Strategy<Value = String> {
    let pieces = "\"|'|“|”|\\|\\\"|\\u00e9|:|=|,|;|&|?|@|/| |\n|{|}|[|]|<|>|(|)|$|${|${env:A}|é|•|\u{2061}|：|...|*/|\
        token|--password|-p|Bearer |https://|jdbc:|eyJ|%7B|ghp_#36|#24|#u|your|path/to|-----BEGIN PRIVATE KEY-----";
    let pieces: Vec<String> = pieces.split('|').map(expand_template).collect();
    prop::collection::vec(prop::sample::select(pieces), 0..16).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn ranges_are_valid_and_exclude_variables(text in generate_token_sequence()) {
        let in_order = |ranges: &[Range<usize>]| ranges.windows(2).all(|pair| pair[0].end <= pair[1].start);
        for context in [Command, Url, POSITIONAL, create_argument_context("--token"), Named("PASSWORD"), Named("X")] {
            let found = find_secret_ranges(&text, context);
            prop_assert!(in_order(&found));
            for range in found {
                let secret = &text[range];
                let overlaps = secret.contains("${env:A}") && text.matches("${").count() == 1;
                prop_assert!(!secret.is_empty() && !overlaps);
            }
            prop_assert!(find_placeholder(&text, context).is_none_or(|range| text.get(range).is_some()));
        }
        let found = find_secrets_in_text(&text);
        prop_assert!(in_order(&found));
        prop_assert!(found.into_iter().all(|range| !text[range].contains(['\n', '\r'])));
    }
}

#[test]
fn finds_password_with_spaces_adjacent_to_variable() {
    let find = |text: &str| {
        find_secrets_in_value(text, ValueContext::Named("PASSWORD"))
            .into_iter()
            .map(|secret_match| secret_match.range)
            .collect()
    };
    assert_eq!(describe_mismatch("a ${x} «$& #20»", find), None);
}
