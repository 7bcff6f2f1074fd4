//! Every request at every position of corpus files.

use support::{get_case_count, llvm::load_corpus, requests::send_all_requests};

#[test]
fn every_request_succeeds_at_every_position_of_corpus_samples() {
    /// Small enough to visit each of their positions.
    const MAX_FILE_SIZE: u64 = 1200;
    let mut files: Vec<_> =
        ["ll", "fir"].into_iter().flat_map(load_corpus).map(|file| file.path).collect();
    fastrand::Rng::with_seed(10).shuffle(&mut files);
    let small = files.iter().filter(|path| path.metadata().unwrap().len() <= MAX_FILE_SIZE);
    let count = get_case_count("ROBUST_FILES", 3);
    let exhaustive_count: usize =
        small.take(count).map(|path| send_all_requests(path, usize::MAX)).sum();
    let sampled_count: usize =
        files.iter().take(10 * count).map(|path| send_all_requests(path, 20)).sum();
    println!("{exhaustive_count} requests at every position, and {sampled_count} in larger files");
    assert!(exhaustive_count > 0 && sampled_count > 0);
}
