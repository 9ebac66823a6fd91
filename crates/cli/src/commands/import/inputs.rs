//! Collects the values of a server's inputs from `--input` and from prompts.

use mcpdesk_core::ops::import::{self, ImportInput, ImportedServer, ServerImport};
use mcpdesk_core::{Redacted, Result};

use crate::context::CommandContext;
use crate::error::{CliError, MAX_LISTED_CHOICES};
use crate::output::{self, InputKind, OutputStream};

/// Splits each of `pairs` into the label of an input and its value.
pub fn parse_input_args<'a>(
    pairs: &'a [String],
    servers: &[ImportedServer],
) -> Result<Vec<(&'a str, &'a str)>> {
    let iter_labels = || servers.iter().flat_map(|server| &server.inputs).map(|input| input.label.as_str());
    let parse_pair =
        |pair: &'a String| pair.split_once('=').filter(|(label, _)| iter_labels().any(|it| it == *label));
    let create_error = |position| {
        let available_labels = iter_labels().take(MAX_LISTED_CHOICES).map(String::from).collect();
        CliError::UnknownInputLabel { position, available_labels }.into()
    };
    pairs
        .iter()
        .zip(1..)
        .map(|(pair, position)| parse_pair(pair).ok_or_else(|| create_error(position)))
        .collect()
}

/// Collects the values of the server's inputs. Prints the parser's notes before the prompts, and the
/// remaining notes after the prompts.
pub fn resolve_inputs(
    context: &CommandContext,
    server_import: &mut ServerImport,
    input_values: &[(&str, &str)],
) -> Result<()> {
    let server = &server_import.server;
    let (name, printed_count) = (Redacted::from_name(&server.name), server.notes.len());
    let print_notes = |notes: &[Redacted]| {
        notes.iter().for_each(|note| OutputStream::Stdout.print_note(name.clone() + ": " + note))
    };
    print_notes(&server.notes);
    let get_answer = |input: &ImportInput| match input_values.iter().rfind(|(label, _)| input.label == *label)
    {
        Some((_, value)) => Ok(value.to_string()),
        None if !input.required || input.default.is_some() => Ok(String::new()),
        None => prompt_for_input(context, &name, input),
    };
    let answers = server.inputs.iter().map(get_answer).collect::<Result<Vec<_>>>()?;
    import::resolve_inputs(&context.workspace, server_import, &answers)?;
    print_notes(&server_import.server.notes[printed_count..]);
    Ok(())
}

fn prompt_for_input(context: &CommandContext, server_name: &Redacted, input: &ImportInput) -> Result<String> {
    let view = input.to_view();
    let hints = [view.description, Redacted::join(view.choices, ", "), "Enter leaves it for later".into()];
    let hints = Redacted::join(hints.into_iter().filter(|hint| !hint.is_empty()), "; ");
    let question = view.label + " of " + server_name + " (" + hints + "):";
    loop {
        let answer = context
            .prompt_user(&question, if input.secret { InputKind::Secret } else { InputKind::Visible })?;
        match input.validate_answer(&answer) {
            Ok(()) => return Ok(answer),
            Err(error) => output::print_error(&error),
        }
    }
}
