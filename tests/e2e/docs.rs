//! Checks the examples and links in the README and the manual.

use std::{fs, path::PathBuf};

use support::{command::run_irlens, get_repository_path, list_files};

fn read_pages() -> Vec<(PathBuf, String)> {
    let paths = list_files(&get_repository_path("docs"), &["md"])
        .into_iter()
        .chain([get_repository_path("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// In a `console` block, a line `$ irlens ...` is followed by all that it prints. A last line of
/// `...` stands for the rest.
#[test]
fn console_examples_match_command_output() {
    let mut checked_count = 0;
    for (path, page) in read_pages() {
        let blocks =
            page.split("```console").skip(1).map(|rest| rest.split("\n```").next().unwrap());
        for run in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (command, expected) = run.split_once('\n').unwrap_or((run, ""));
            let arguments = command
                .strip_prefix("irlens ")
                .or(command.strip_prefix("cargo run -q --release -- "));
            let printed = run_irlens(arguments.expect(command).split(' '), "").stdout;
            let printed = printed.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
            let is_match = match expected.strip_suffix("...") {
                Some(start) => printed.starts_with(start),
                None => printed.trim_end() == expected.trim_end(),
            };
            assert!(is_match, "{}: `{command}` prints\n{printed}", path.display());
            checked_count += 1;
        }
    }
    assert!(checked_count > 0);
}

#[test]
fn relative_links_resolve() {
    for (path, page) in read_pages() {
        let prose = page.split("```").step_by(2).flat_map(|text| text.split('`').step_by(2));
        let targets = prose
            .flat_map(|text| text.split("](").skip(1))
            .filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(path.parent().unwrap().join(target).exists(), "{}: {target}", path.display());
        }
    }
}

#[test]
fn readme_lists_every_page() {
    let readme = fs::read_to_string(get_repository_path("README.md")).unwrap();
    for page in list_files(&get_repository_path("docs"), &["md"]) {
        let link = format!("(docs/{})", page.file_name().unwrap().display());
        assert!(readme.contains(&link), "{link}");
    }
}
