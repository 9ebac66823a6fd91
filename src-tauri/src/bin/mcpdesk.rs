use std::{panic, process};

fn main() -> process::ExitCode {
    // The build profile unwinds on panic, as the GUI requires. In the CLI a panic on any thread must
    // terminate the process, so that Cursor does not block on a relay whose thread has panicked.
    let print_panic = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        print_panic(info);
        process::abort();
    }));
    mcpdesk_cli::main()
}
