//! Checks from the sources that the imports between the crate's top-level modules are acyclic.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

/// Maps each top-level module to the other top-level modules that it imports.
type ImportGraph = BTreeMap<String, BTreeSet<String>>;

/// Returns the first segment of each path that follows `prefix` in `source`, including the paths in
/// a `{...}` group.
fn find_path_heads(source: &str, prefix: &str) -> Vec<String> {
    let read_head = |path: &str| -> String {
        path.trim_start().chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect()
    };
    let mut heads = Vec::new();
    for tail in source.split(prefix).skip(1) {
        if !tail.starts_with('{') {
            heads.push(read_head(tail));
            continue;
        }
        let mut depth = 0;
        for (index, character) in tail.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            if depth == 0 {
                break;
            }
            if depth == 1 && matches!(character, '{' | ',') {
                heads.push(read_head(&tail[index + 1..]));
            }
        }
    }
    heads.retain(|head| !head.is_empty());
    heads
}

/// Adds the names that the sources under `path` import from the crate root, which is `depth` modules
/// above `path`.
fn collect_imports(path: &Path, depth: usize, imports: &mut BTreeSet<String>) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            let child = entry.unwrap().path();
            collect_imports(&child, depth + usize::from(!child.ends_with("mod.rs")), imports);
        }
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        let source = fs::read_to_string(path).unwrap();
        imports.extend(find_path_heads(&source, "crate::"));
        // In a unit test module, `super` is the file's own module.
        let product_source = source.split("#[cfg(test)]").next().unwrap();
        imports.extend(find_path_heads(product_source, &"super::".repeat(depth)));
    }
}

fn read_import_graph() -> ImportGraph {
    let mut graph = ImportGraph::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap().to_owned();
        if module != "lib" {
            let mut imports = BTreeSet::new();
            collect_imports(&path, 1, &mut imports);
            imports.remove(&module);
            graph.insert(module, imports);
        }
    }
    graph
}

#[test]
fn find_path_heads_reads_nested_groups() {
    let source = "use crate::{a::{b, c}, d,\n}; crate::e::f();";
    assert_eq!(find_path_heads(source, "crate::"), ["a", "d", "e"]);
}

#[test]
fn module_imports_are_acyclic() {
    let mut graph = read_import_graph();
    assert!(graph["hover"].contains("render"));
    for (module, imports) in &graph {
        for import in imports {
            assert!(
                graph.contains_key(import),
                "`{module}` imports `{import}` through a re-export"
            );
        }
    }
    // Remove modules without remaining imports until none is left.
    while let Some((leaf, _)) = graph.iter().find(|(_, imports)| imports.is_empty()) {
        let leaf = leaf.clone();
        graph.remove(&leaf);
        for imports in graph.values_mut() {
            imports.remove(&leaf);
        }
    }
    assert!(graph.is_empty(), "these modules are in an import cycle or depend on one: {graph:#?}");
}
