//! `analyze alias` against `aa-eval` with the default alias analyses of LLVM 22 and 23.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
};

use support::{
    command::{run_command, run_irlens},
    get_case_count,
    llvm::{find_mini_opt, generate_csmith_ir, load_corpus},
};

/// Each LLVM release, with the corpora whose alias tests it runs.
const RELEASES: [(u8, &[&str]); 2] = [(22, &["ll"]), (23, &["ll", "ll23"])];

#[derive(Debug, Default)]
struct AliasComparison {
    llvm_version: u8,
    pairs: usize,
    /// The pairs that LLVM calls no-alias, and those of them that irlens does too.
    llvm_no_alias_count: usize,
    proved_count: usize,
    irlens_only_count: usize,
    /// The pairs that LLVM knows to overlap, and irlens calls no-alias.
    unsound_pairs: Vec<String>,
}

/// The lines of each pair that `aa-eval` asks about, in its order: each load with each store, then
/// each store with the earlier ones.
fn list_evaluated_pairs(text: &str) -> Vec<[u64; 2]> {
    let (mut pairs, mut loads, mut stores) = (Vec::new(), Vec::new(), Vec::new());
    for (line, number) in text.lines().zip(1..) {
        if line.starts_with("  store ") {
            stores.push(number);
        } else if line.starts_with("  %") && line.contains(" = load ") {
            loads.push(number);
        } else if line == "}" {
            for load in loads.drain(..) {
                pairs.extend(stores.iter().map(|&store| [load.min(store), load.max(store)]));
            }
            for (index, &later) in stores.iter().enumerate() {
                pairs.extend(stores[..index].iter().map(|&earlier| [earlier, later]));
            }
            stores.clear();
        }
    }
    pairs
}

impl AliasComparison {
    /// Asserts that no overlapping pair is called no-alias, and that `min_percent` of LLVM's no-alias pairs are proved.
    fn assert_agreement(&self, min_percent: usize) {
        println!("{self:?}");
        assert!(self.unsound_pairs.is_empty(), "{self:?}");
        assert!(
            self.llvm_no_alias_count > 0
                && self.proved_count * 100 >= self.llvm_no_alias_count * min_percent,
            "{self:?}"
        );
    }

    /// `text` must be as LLVM prints it.
    fn add_module(&mut self, name: &str, text: &str) {
        let text = &text.replace(" optnone", "");
        let mut opt = find_mini_opt(self.llvm_version);
        opt.args(["-passes=aa-eval", "-evaluate-aa-metadata", "-"]);
        opt.args(["no", "may", "partial", "must"].map(|result| format!("-print-{result}-aliases")));
        let report = run_command(&mut opt, text).stderr;
        let llvm_results = report.lines().filter(|line| line.contains(" <-> "));
        let llvm_results: Vec<_> = llvm_results
            .filter_map(|line| Some(line.trim_start().split_once("Alias")?.0))
            .collect();
        let pairs = list_evaluated_pairs(text);
        assert_eq!(pairs.len(), llvm_results.len(), "{name}");

        let report = run_irlens(["analyze", "alias", "-"], text).expect_success();
        let irlens_results: HashMap<_, _> = report.lines().filter_map(parse_alias_record).collect();
        let mut disagreements = BTreeMap::new();
        for (lines, llvm_result) in pairs.into_iter().zip(llvm_results) {
            let is_no_alias = irlens_results[&lines].starts_with("no ");
            self.pairs += 1;
            self.llvm_no_alias_count += usize::from(llvm_result == "No");
            self.proved_count += usize::from(llvm_result == "No" && is_no_alias);
            self.irlens_only_count += usize::from(llvm_result == "May" && is_no_alias);
            let disagreement = format!(
                "{name} {lines:?}: LLVM says {llvm_result}, irlens {}",
                irlens_results[&lines]
            );
            if is_no_alias && matches!(llvm_result, "Must" | "Partial") {
                self.unsound_pairs.push(disagreement);
            } else if is_no_alias != (llvm_result == "No") {
                disagreements.insert(lines, disagreement);
            }
        }
        disagreements.values().for_each(|disagreement| println!("{disagreement}"));
    }
}

/// Reads `@f: lines 3 and 4: no (why)`.
fn parse_alias_record(record: &str) -> Option<([u64; 2], &str)> {
    let (lines, answer) = record.split_once(": lines ")?.1.split_once(": ")?;
    let (first, second) = lines.split_once(" and ")?;
    Some(([first.parse().ok()?, second.parse().ok()?], answer))
}

#[test]
fn csmith_no_alias_pairs_match_llvm() {
    let seeds = 1..=get_case_count("IRLENS_ALIAS_PROGRAMS", 4);
    let programs: Vec<_> =
        seeds.map(|seed| (seed, generate_csmith_ir(seed, &[], &["-O1"]))).collect();
    for (llvm_version, _) in RELEASES {
        let mut comparison = AliasComparison { llvm_version, ..AliasComparison::default() };
        for (seed, text) in &programs {
            comparison.add_module(&format!("seed {seed}"), text);
        }
        comparison.assert_agreement(98);
    }
}

#[test]
fn llvm_must_alias_pairs_are_never_no_alias() {
    let is_alias_test = |path: &Path| {
        let directories = ["BasicAA", "TypeBasedAliasAnalysis", "ScopedNoAliasAA"];
        path.parent()
            .is_some_and(|parent| directories.iter().any(|directory| parent.ends_with(directory)))
    };
    for (llvm_version, corpus_names) in RELEASES {
        let mut comparison = AliasComparison { llvm_version, ..AliasComparison::default() };
        let files = corpus_names.iter().flat_map(|name| load_corpus(name));
        for file in files.filter(|file| file.verdict == "valid" && is_alias_test(&file.path)) {
            let printed = run_command(find_mini_opt(llvm_version).arg("-S").arg(&file.path), "");
            // A later release may reject a test of an earlier one.
            if printed.is_success() {
                comparison
                    .add_module(&file.path.file_name().unwrap().to_string_lossy(), &printed.stdout);
            }
        }
        comparison.assert_agreement(80);
    }
}
