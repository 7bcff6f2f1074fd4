//! The editor settings in the section `irlens`.

use std::path::Path;

use irlens_db::DocumentOptions;
use irlens_ide::HintKind;
use irlens_target::LlvmVersion;
use lsp_types::Url;
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use crate::config::{ConfigCache, FileConfig};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Settings {
    /// The diagnostic codes that are disabled.
    pub allow: Vec<String>,
    /// The target triple for modules without one.
    pub triple: Option<String>,
    /// The one release to check against.
    #[serde(deserialize_with = "deserialize_version")]
    pub llvm_version: Option<LlvmVersion>,
    pub inlay_hints: InlayHints,
}

/// Accepts `22` and `"22"`. Null and the empty string select no release.
fn deserialize_version<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<LlvmVersion>, D::Error> {
    let text = match Value::deserialize(deserializer)? {
        Value::Null => String::new(),
        Value::String(text) => text,
        value => value.to_string(),
    };
    let version = (!text.is_empty()).then(|| text.parse()).transpose();
    version.map_err(|error| de::Error::custom(format_args!("`llvmVersion`: {error}")))
}

/// Each kind of hint is shown unless it is set to `false`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct InlayHints {
    hidden_numbers: Option<bool>,
    source_positions: Option<bool>,
    gep_offsets: Option<bool>,
    tbaa_types: Option<bool>,
    guarded_loads: Option<bool>,
}

impl InlayHints {
    pub(crate) fn collect_enabled_kinds(&self) -> Vec<HintKind> {
        let switches = [
            (HintKind::ImplicitNumber, self.hidden_numbers),
            (HintKind::SourcePosition, self.source_positions),
            (HintKind::GepOffset, self.gep_offsets),
            (HintKind::TbaaType, self.tbaa_types),
            (HintKind::GuardedLoad, self.guarded_loads),
        ];
        switches
            .into_iter()
            .filter(|(_, is_enabled)| *is_enabled != Some(false))
            .map(|(kind, _)| kind)
            .collect()
    }
}

impl Settings {
    /// Whether `value` holds irlens's settings, bare or inside their section, and not only those of
    /// other sections.
    pub(crate) fn is_present_in(value: &Value) -> bool {
        let keys = ["irlens", "allow", "triple", "llvmVersion", "inlayHints"];
        keys.into_iter().any(|key| value.get(key).is_some())
    }

    /// Reads the client's settings, bare or inside their section. `flags` supplies the defaults.
    pub(crate) fn from_client(mut value: Value, flags: &Settings) -> serde_json::Result<Settings> {
        let section = value.get_mut("irlens").map(Value::take).unwrap_or(value);
        // Lua has one kind of table, and an empty one arrives as a list.
        let is_empty = section.is_null() || section.as_array().is_some_and(Vec::is_empty);
        let mut settings =
            if is_empty { Settings::default() } else { serde_json::from_value(section)? };
        settings.allow.extend_from_slice(&flags.allow);
        settings.triple =
            settings.triple.filter(|triple| !triple.is_empty()).or(flags.triple.clone());
        settings.llvm_version = settings.llvm_version.or(flags.llvm_version);
        Ok(settings)
    }

    /// These settings take precedence over `config`, and both lists of allowed codes apply.
    pub(crate) fn build_options(&self, uri: &Url, config: FileConfig) -> DocumentOptions {
        DocumentOptions {
            allow: [self.allow.clone(), config.allow].concat(),
            triple: self.triple.clone().or(config.triple).unwrap_or_default(),
            llvm_version: self.llvm_version.or(config.llvm_version),
            uri: Some(uri.to_string()),
            may_be_other_dialect: irlens_db::Language::is_mlir_path(uri.path()),
            ..DocumentOptions::default()
        }
    }
}

/// Returns the settings that `irlens.toml` gives `path`. The error is a message for the user.
pub(super) fn resolve_config(cache: &ConfigCache, path: &Path) -> Result<FileConfig, String> {
    cache
        .resolve_file_config(path)
        .map_err(|error| format!("irlens ignores its configuration file: {error:#}"))
}
