//! Standard output that passes no control character from a file to the terminal.

use std::io::{self, BufWriter, IsTerminal, Write};

use irlens_base::escape_controls_except;

/// What a command writes to standard output.
#[derive(Clone, Copy)]
pub(super) enum OutputKind {
    /// Text or JSON that may quote a file.
    Report,
    /// A report with color. The command must escape ESC in the text that it quotes.
    StyledReport,
    /// A file's contents or a diff, which must stay exact when redirected.
    FileContents,
}

pub(super) fn open_stdout(kind: OutputKind) -> BufWriter<Box<dyn Write>> {
    let allowed: &[char] = match kind {
        OutputKind::FileContents if !io::stdout().is_terminal() => {
            return BufWriter::new(Box::new(io::stdout()));
        }
        OutputKind::Report | OutputKind::FileContents => &['\n', '\t'],
        OutputKind::StyledReport => &['\n', '\t', '\x1b'],
    };
    BufWriter::new(Box::new(EscapingStdout { allowed }))
}

/// Each write must hold whole characters; `BufWriter` never splits one write in two.
struct EscapingStdout {
    allowed: &'static [char],
}

impl Write for EscapingStdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
        io::stdout().write_all(escape_controls_except(&text, self.allowed).as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}
