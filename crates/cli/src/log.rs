//! Messages on stderr.

use std::io::{self, Write};

use sortal_data::terminal::sanitize_for_terminal;

/// Writes `message` to stderr with control characters escaped. Ignores write errors, since stderr may be closed.
pub fn log_message(message: impl AsRef<str>) {
    for line in message.as_ref().lines() {
        let _ = writeln!(io::stderr(), "{}", sanitize_for_terminal(line));
    }
}
