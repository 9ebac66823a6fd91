//! Checks that any server output is classified without a panic, and that a diagnosis has a cause and a remedy.
#![no_main]

mod seeds;

use std::sync::LazyLock;

use mcpdesk_core::Redacted;
use mcpdesk_core::diagnosis::{FailureEvidence, Termination};

const PROGRAMS: [Option<&str>; 5] = [None, Some("npx"), Some("uvx"), Some("docker"), Some("server")];
const TERMINATIONS: [Termination; 4] =
    [Termination::Exited(1), Termination::Exited(127), Termination::TimedOut, Termination::Unknown];

/// The samples of the unit tests, each with its header line.
static SEEDS: LazyLock<Vec<&str>> =
    LazyLock::new(|| include_str!("../../crates/core/src/diagnosis/samples.txt").split("\n== ").collect());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&selector, bytes)) = bytes.split_first() else { return };
    let Some(text) = seeds::mutate_seed(&SEEDS, bytes) else { return };
    let selector = usize::from(selector);
    let (output, reply) = if selector < 0xe0 { (&*text, "") } else { ("", &*text) };
    let evidence = FailureEvidence {
        output: Redacted::from_text(output),
        reply: Redacted::from_text(reply),
        launch: None,
        program: PROGRAMS[selector % PROGRAMS.len()],
        termination: TERMINATIONS[selector % TERMINATIONS.len()],
    };
    evidence.find_final_error();
    if let Some(diagnosis) = evidence.diagnose_failure() {
        assert!(!diagnosis.id.is_empty() && !diagnosis.cause.is_empty() && !diagnosis.remedy.is_empty());
    }
});
