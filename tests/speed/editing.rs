//! The language server, timed from the client's side of its standard streams.

use std::{path::Path, time::Duration};

use serde_json::{Value, json};
use support::{
    lsp::Client,
    requests::{self, DOCUMENT_METHODS, POSITION_METHODS},
};

use crate::{
    find_large_input, goals, is_single_function_input, list_large_inputs,
    measure::{
        compute_percentile, create_reference_command, format_label, get_size_in_megabytes, is_fir,
        measure_interleaved, measure_milliseconds, print_table_header,
    },
};

/// A document that is open in a server. It must be ASCII where it is touched.
pub(crate) struct Editor {
    client: Client,
    uri: &'static str,
    text: String,
    pub open_time: f64,
}

impl Editor {
    pub(crate) fn open_input(input: &Path) -> Editor {
        let text = std::fs::read_to_string(input).unwrap();
        let uri = if is_fir(input) { "file:///input.fir" } else { "file:///input.ll" };
        let mut client = Client::start_server();
        client.discard_large_results();
        let message = client.build_open_message(uri, &text);
        let open_time = measure_milliseconds(|| {
            client.send_text(&message);
            client.wait_for_diagnostics(uri);
        });
        Editor { client, uri, text, open_time }
    }

    /// Up to `count` positions spread over the file: after the last `after`, on lines with
    /// `line_pattern`.
    pub(crate) fn sample_positions(
        &self,
        line_pattern: &str,
        after: &str,
        count: usize,
    ) -> Vec<Value> {
        let lines = self.text.lines().enumerate().filter(|(_, line)| line.contains(line_pattern));
        let candidates: Vec<_> = lines
            .filter_map(|(number, line)| Some((number, line.rfind(after)? + after.len())))
            .collect();
        let samples = candidates.iter().step_by(candidates.len().div_ceil(count).max(1));
        samples.map(|(line, character)| json!({"line": line, "character": character})).collect()
    }

    /// Types a character at each position and deletes it, waiting for the diagnostics each time.
    pub(crate) fn measure_keystrokes(&mut self, positions: &[Value], typed: &str) -> Vec<f64> {
        let mut times = Vec::new();
        for start in positions {
            let end = json!({"line": start["line"], "character": start["character"].as_u64().unwrap() + 1});
            for (end, text) in [(start, typed), (&end, "")] {
                times.push(measure_milliseconds(|| {
                    self.client.send_change(self.uri, json!({"start": start, "end": end}), text);
                    self.client.wait_for_diagnostics(self.uri);
                }));
            }
        }
        times
    }

    /// One request at each position.
    pub(crate) fn measure_requests(&mut self, method: &str, positions: &[Value]) -> Vec<f64> {
        let measure_request = |position: &Value| {
            measure_milliseconds(|| {
                let id = requests::send_request_at(&mut self.client, method, self.uri, position);
                self.client.wait_for_response(id);
            })
        };
        positions.iter().map(measure_request).collect()
    }

    /// Times keystrokes sent after 1/10, 1/5 and 1/3 of the duration of a running request.
    fn measure_preemption(&mut self, method: &str, position: &Value) -> [f64; 3] {
        let positions = std::slice::from_ref(position);
        let request_time = self.measure_requests(method, positions)[0];
        [10.0, 5.0, 3.0].map(|divisor| {
            let id = requests::send_request_at(&mut self.client, method, self.uri, position);
            std::thread::sleep(Duration::from_secs_f64(request_time / divisor / 1e3));
            let time = self.measure_keystrokes(positions, "x")[0];
            self.client.wait_for_response(id);
            time
        })
    }

    fn read_resident_megabytes(&self) -> f64 {
        let mut ps = std::process::Command::new("ps");
        let kilobytes = support::command::run_command(
            ps.args(["-o", "rss=", "-p", &self.client.child.id().to_string()]),
            "",
        );
        kilobytes.expect_success().trim().parse::<f64>().unwrap() / 1e3
    }
}

fn compute_p95(times: Vec<f64>) -> Option<f64> {
    (!times.is_empty()).then(|| compute_percentile(times, 95))
}

fn format_cells(times: &[Option<f64>]) -> String {
    let cell = |time: &Option<f64>| time.map_or("-".into(), |time| format!("{time:.1} ms"));
    Vec::from_iter(times.iter().map(cell)).join(" | ")
}

pub(crate) fn benchmark_typing() {
    let headings = [
        "Input",
        "LLVM's wall time",
        "Open, as a ratio",
        "In a body",
        "In a global's name",
        "In metadata",
    ];
    print_table_header("To diagnostics over stdio; keystrokes at the 95th percentile", &headings);
    for input in list_large_inputs().into_iter().skip(1) {
        let [llvm_cost] = measure_interleaved(3, [create_reference_command(&input)]);
        let open =
            compute_percentile((0..3).map(|_| Editor::open_input(&input).open_time).collect(), 50)
                / llvm_cost.wall;
        let mut editor = Editor::open_input(&input);
        let (load, function) =
            if is_fir(&input) { ("fir.load", "func.func") } else { (" = load ", "define ") };
        let positions = [(load, "%", "x"), (function, " @", "x"), (" = !DI", "line: ", "1")];
        let times = positions.map(|(line_pattern, after, typed)| {
            let positions = editor.sample_positions(line_pattern, after, 50);
            compute_p95(editor.measure_keystrokes(&positions, typed))
        });
        if get_size_in_megabytes(&input) > 50.0 {
            goals::OPEN.record(open, &input);
        }
        for (time, goal) in times.into_iter().zip([goals::BODY, goals::NAME, goals::NAME]) {
            match time {
                Some(time) if is_single_function_input(&input) => {
                    goals::KEY_IN_ONE_FUNCTION.record(time / llvm_cost.wall, &input);
                }
                Some(time) => goal.record(time, &input),
                None => {}
            }
        }
        println!(
            "| {} | {:.0} ms | {open:.2} | {} |",
            format_label(&input),
            llvm_cost.wall,
            format_cells(&times)
        );
    }
}

pub(crate) fn benchmark_requests() {
    let inputs =
        ["gpu-ockl.ll", "gpu-libclc.ll", "cxx-debug-huge.ll", "one-function.ll", "fortran-fir.fir"];
    print_table_header(
        "Requests on a load's pointer, at the 95th percentile",
        &[&["Request"], &inputs[..]].concat(),
    );
    let mut editors = inputs.map(|name| {
        let editor = Editor::open_input(&find_large_input(name));
        let positions = editor.sample_positions("load ", "%", 60);
        (editor, positions)
    });
    for method in POSITION_METHODS.iter().chain(DOCUMENT_METHODS) {
        let count = if DOCUMENT_METHODS.contains(method) { 1 } else { usize::MAX };
        let times = editors.each_mut().map(|(editor, positions)| {
            compute_p95(editor.measure_requests(method, &positions[..count.min(positions.len())]))
        });
        if ["hover", "definition", "completion", "codeAction"].contains(method) {
            for (time, input) in times.iter().zip(inputs) {
                goals::REQUEST.record(time.unwrap(), input.as_ref());
            }
        }
        println!("| `{method}` | {} |", format_cells(&times));
    }
    let times = editors.each_mut().map(|(editor, positions)| {
        compute_p95(
            DOCUMENT_METHODS
                .iter()
                .flat_map(|method| editor.measure_preemption(method, &positions[0]))
                .collect(),
        )
    });
    println!("| A keystroke during one of the last five | {} |", format_cells(&times));
}

pub(crate) fn benchmark_memory_growth() {
    print_table_header(
        "The server's resident memory",
        &["Input", "After 100 edits", "After 10,000 edits", "Growth"],
    );
    for input in ["cxx-O2.ll", "gpu-libclc.ll"].map(find_large_input) {
        let mut editor = Editor::open_input(&input);
        let positions = editor.sample_positions(" = load ", "%", 50);
        let mut after = |edits: usize| {
            let positions: Vec<_> = positions.iter().cycle().take(edits / 2).cloned().collect();
            editor.measure_keystrokes(&positions, "x");
            editor.read_resident_megabytes()
        };
        let (early, late) = (after(100), after(9900));
        let growth = (late / early - 1.0) * 100.0;
        goals::GROWTH.record(growth, &input);
        println!("| {} | {early:.0} MB | {late:.0} MB | {growth:.0}% |", format_label(&input));
    }
}
