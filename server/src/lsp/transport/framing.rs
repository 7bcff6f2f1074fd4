//! The base protocol: headers, a blank line, and a body of `Content-Length` bytes.

use std::io::{self, BufRead, Read};

/// Returns the next message's body, or `None` at the end of input.
///
/// Everything before a valid `Content-Length` header is skipped, so reading resumes at the next
/// message after stray output or a length that was too small.
pub(super) fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let (mut line, mut content_length) = (Vec::new(), None);
    let length = loop {
        line.clear();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        match content_length {
            Some(length) if line.trim_ascii().is_empty() => break length,
            _ => content_length = parse_content_length(&line).or(content_length),
        }
    };

    let mut body = Vec::new();
    // If `length` is too large to reserve, the buffer grows with the bytes that arrive.
    _ = body.try_reserve_exact(length);
    input.take(length as u64).read_to_end(&mut body)?;
    Ok((body.len() == length).then_some(body))
}

fn parse_content_length(line: &[u8]) -> Option<usize> {
    let line = String::from_utf8_lossy(line).to_ascii_lowercase();
    line.rsplit_once("content-length:")?.1.trim().parse().ok()
}

pub(super) fn format_header(body_length: usize) -> String {
    format!("Content-Length: {body_length}\r\n\r\n")
}
