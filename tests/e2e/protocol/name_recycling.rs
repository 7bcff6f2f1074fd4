//! A server that sees a file regenerated with new names frees the old ones.

use support::lsp::to_lsp_range;

use super::*;

const ITEM_COUNT: usize = 100;
const GENERATION_COUNT: usize = 12;

/// Returns a name that is unique to its arguments. It is long, so that few reach the server's limit.
fn create_name(role: &str, generation: usize, index: usize) -> String {
    format!("{role}_{generation}_{index}_{}", "x".repeat(2000))
}

/// The text ends with one error, which is a use of the undefined symbol `@missing_...`.
fn generate_llvm(generation: usize) -> String {
    let mut text = String::new();
    for index in 0..ITEM_COUNT {
        let [ty, global, function, key, value] = ["type", "global", "function", "key", "value"]
            .map(|role| create_name(role, generation, index));
        text += &format!(
            "%{ty} = type {{ i32 }}\n\
             @{global} = external global [2 x %{ty}]\n\
             define i32 @{function}() \"{key}\"=\"{value}\" {{\n  \
               %result = call i32 @{function}()\n  ret i32 %result\n}}\n"
        );
    }
    text + &format!("@last = global ptr @{}\n", create_name("missing", generation, 0))
}

/// The text ends with one error, which is a call of the undefined symbol `@missing_...`.
fn generate_fir(generation: usize) -> String {
    let mut text = String::new();
    for index in 0..ITEM_COUNT {
        let [alias, record, field, global, function] =
            ["alias", "record", "field", "global", "function"]
                .map(|role| create_name(role, generation, index));
        text += &format!(
            "!{alias} = !fir.type<{record}{{{field}:i32}}>\n\
             fir.global @{global} : !{alias}\n\
             func.func @{function}() {{\n  \
               %0 = fir.address_of(@{global}) : !fir.ref<!{alias}>\n  return\n}}\n"
        );
    }
    let missing = create_name("missing", generation, 0);
    text + &format!("func.func @last() {{\n  fir.call @{missing}() : () -> ()\n  return\n}}\n")
}

/// Sends the requests that an editor sends for a document, and checks the names in the responses.
fn assert_responses_match(client: &mut Client, uri: &str, text: &str, generation: usize) {
    let diagnostics = client.wait_for_diagnostics(uri);
    let messages = collect_field(&diagnostics, "message");
    let missing = create_name("missing", generation, 0);
    assert!(messages.len() == 1 && messages[0].contains(&missing[..30]), "{messages:?}");

    let function = format!("@{}", create_name("function", generation, ITEM_COUNT / 2));
    assert_eq!(collect_field(&search_symbols(client, &function), "name"), [&function]);
    for method in ["documentSymbol", "foldingRange", "semanticTokens/full"] {
        client.request(&format!("textDocument/{method}"), create_document_params(uri));
    }
    client.request_at("textDocument/hover", uri, find_position(text, &function));
    client.request_at("textDocument/completion", uri, find_position(text, &missing));
    client.request_code_actions(uri, find_position(text, &missing));
}

fn assert_memory_is_bounded(uri: &str, generate_text: fn(usize) -> String) {
    let mut client = Client::start_server();
    client.open_document(URI, TEXT);
    client.open_document(uri, "");
    let mut previous_text = String::new();
    let mut samples = Vec::new();
    for generation in 0..GENERATION_COUNT {
        let text = generate_text(generation);
        client.send_change(uri, to_lsp_range(&previous_text, 0..previous_text.len()), &text);
        assert_responses_match(&mut client, uri, &text, generation);
        assert_hover_works(&mut client);
        samples.push(client.request("irlens/internerStatistics", json!({})));
        previous_text = text;
    }

    let collect_samples = |key: &str| -> Vec<usize> {
        samples.iter().map(|sample| sample[key].as_u64().unwrap() as usize).collect()
    };
    // Each generation has 1 MB of new names.
    let recyclable = collect_samples("recyclableNameBytes");
    assert!(
        recyclable[0] > 1_000_000 && recyclable.iter().all(|&bytes| bytes < 8 << 20),
        "{recyclable:?}"
    );
    let promoted = collect_samples("promotedNameBytes");
    assert_eq!(promoted[0], promoted[GENERATION_COUNT - 1], "{promoted:?}");
}

#[test]
fn regenerating_llvm_ir_frees_names() {
    assert_memory_is_bounded("file:///regenerated.ll", generate_llvm);
}

#[test]
fn regenerating_fir_frees_names() {
    assert_memory_is_bounded("file:///regenerated.fir", generate_fir);
}
