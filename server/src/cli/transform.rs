//! `irlens transform`.

use std::io::Write;

use anyhow::{Result, ensure};
use irlens_ide::format_unified_diff;
use irlens_transform::{Scope, TransformError, TransformOptions};

use super::{ExitStatus, args::TransformArguments, patch_path::resolve_patch_path, print_message};
use crate::files;

pub(super) fn run(arguments: &TransformArguments, output: &mut dyn Write) -> Result<ExitStatus> {
    let target = &arguments.target;
    let path = &target.file;
    ensure!(!(arguments.in_place && files::is_stdin(path)), "--in-place needs a file, not -");
    let text =
        if arguments.in_place { files::read_for_rewrite(path) } else { files::read_exact(path) }?;
    let document = target.input_options.open_single_document(path, text)?;
    let scope = target.function.clone().map_or(Scope::File, Scope::Function);
    let options = TransformOptions { assume_same_object: arguments.assume_same_object, scope };
    let passes: Vec<&str> = arguments.passes.iter().map(String::as_str).collect();
    let result = match irlens_transform::transform_document(&document, &passes, &options) {
        Err(error @ TransformError::Invalid { .. }) => {
            print_message(format_args!("error: {}: {error}", path.display()));
            return Ok(ExitStatus::ErrorsFound);
        }
        result => result?,
    };
    for note in &result.notes {
        print_message(format_args!("{}: {note}", path.display()));
    }
    if arguments.diff {
        let patch_path = resolve_patch_path(path)?;
        let diff = format_unified_diff(
            &document.text(),
            &result.text,
            [patch_path.header_name.as_str(); 2],
        );
        if let Some(directory) = patch_path.base_directory
            && !diff.is_empty()
        {
            print_message(format_args!(
                "the file is outside the working directory; apply this diff in {}",
                directory.display()
            ));
        }
        output.write_all(diff.as_bytes())?;
    } else if !arguments.in_place {
        output.write_all(result.text.as_bytes())?;
    } else if result.text != document.text() {
        files::replace_contents(path, &document.text(), &result.text)?;
    }
    Ok(ExitStatus::Success)
}
