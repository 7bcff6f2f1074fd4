//! The goals, and the worst measurement for each in this run.

use std::{path::Path, sync::Mutex};

use crate::measure::print_table_header;

#[derive(PartialEq)]
pub(crate) struct PerformanceTarget {
    measure: &'static str,
    limit: f64,
    unit: &'static str,
}

macro_rules! goals {
    ($($name:ident = $measure:literal, $limit:literal $unit:literal;)+) => {
        $(pub(crate) const $name: PerformanceTarget = PerformanceTarget { measure: $measure, limit: $limit, unit: $unit };)+
        const ALL: &[PerformanceTarget] = &[$($name),+];
    };
}

goals! {
    CPU = "`irlens check`, CPU time", 0.5 "";
    WALL = "Wall time, over 10 MB", 0.3 "";
    WALL_IN_ONE_FUNCTION = "Wall time, 40,000 blocks in one function", 0.5 "";
    MEMORY = "Peak memory, from 9 MB", 0.6 "";
    SMALL_FILE = "`irlens check` on 1 KB, with start-up", 5.0 " ms";
    CORPUS = "The corpus in one call, against `llvm-as` on each file", 5.0 "%";
    OPEN = "Open to first diagnostics, from 50 MB", 0.5 "";
    BODY = "Keystroke in a body", 10.0 " ms";
    NAME = "Keystroke in a global's name or a metadata node", 25.0 " ms";
    KEY_IN_ONE_FUNCTION = "Keystroke anywhere in the 40,000-block function", 0.5 "";
    REQUEST = "Hover, definition, completion, code actions", 10.0 " ms";
    GROWTH = "Growth in memory from 100 edits to 10,000", 10.0 "%";
}

static MEASUREMENTS: Mutex<Vec<(PerformanceTarget, f64, String)>> = Mutex::new(Vec::new());

impl PerformanceTarget {
    pub(crate) fn record(self, measurement: f64, input: &Path) {
        let name = input.file_name().unwrap().display().to_string();
        MEASUREMENTS.lock().unwrap().push((self, measurement, name));
    }
}

pub(crate) fn print_performance_targets() {
    let measurements = MEASUREMENTS.lock().unwrap();
    if !measurements.is_empty() {
        print_table_header("Goals", &["Measure", "At most", "Worst", "On", "Met"]);
    }
    for goal @ PerformanceTarget { measure, limit, unit } in ALL {
        let goal_measurements = measurements.iter().filter(|measurement| measurement.0 == *goal);
        if let Some((_, worst, input)) =
            goal_measurements.max_by(|left, right| left.1.total_cmp(&right.1))
        {
            let (met, digits) =
                (if worst <= limit { "yes" } else { "**no**" }, 1 + usize::from(unit.is_empty()));
            println!("| {measure} | {limit}{unit} | {worst:.digits$}{unit} | {input} | {met} |");
        }
    }
}
