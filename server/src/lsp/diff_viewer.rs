//! Shows generated text in any editor, through temporary files.

use std::{
    io::{self, Write},
    sync::Mutex,
};

use lsp_types::{ShowDocumentParams, Url};
use tempfile::TempPath;
use tower_lsp::Client;

/// Owns the temporary files, which are deleted at shutdown.
#[derive(Default)]
pub(super) struct DiffViewer(Mutex<Vec<TempPath>>);

impl DiffViewer {
    pub(super) fn show(&self, client: &Client, diff: &str) -> io::Result<()> {
        let mut file = tempfile::Builder::new().prefix("irlens-").suffix(".diff").tempfile()?;
        file.write_all(diff.as_bytes())?;
        let uri = Url::from_file_path(file.path()).map_err(|()| io::ErrorKind::InvalidFilename)?;
        _ = self.0.lock().map(|mut files| files.push(file.into_temp_path()));
        let parameters =
            ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: None };
        let client = client.clone();
        tokio::spawn(async move { client.show_document(parameters).await });
        Ok(())
    }

    pub(super) fn clear(&self) {
        _ = self.0.lock().map(|mut files| files.clear());
    }
}
