//! Source links in FIR locations.

use irlens_db::Chunk;
use irlens_syntax::{
    fir,
    fir::{SyntaxKind as K, unquote},
};
use itertools::Itertools;

use super::SourceLink;

/// `"file.f90":line:column` in a location.
pub(super) fn find_chunk_links(chunk: Chunk) -> Vec<SourceLink> {
    if !chunk.text().contains("loc(") {
        return Vec::new();
    }
    let parse = fir::parse(chunk.text());
    let locations = parse.root().descendants().filter(|node| node.kind() == K::Location);
    let links = locations.flat_map(|location| {
        location.descendants().tuple_windows().filter_map(|(path, first, line, second, column)| {
            let is_file_location =
                [path, first, second].map(|token| token.kind()) == [K::String, K::Colon, K::Colon];
            Some(SourceLink {
                range: is_file_location
                    .then(|| path.range().cover(column.range()) + chunk.start())?,
                path: unquote(path.text()).into_owned().into(),
                line: line.text().parse().ok()?,
                column: column.text().parse().ok()?,
            })
        })
    });
    links.collect()
}
