//! `irlens.toml`: project settings shared by the command line and the language server.

use std::{
    collections::HashMap,
    fs, io,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, anyhow, bail};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use irlens_base::Code;
use irlens_target::LlvmVersion;
use parking_lot::Mutex;
use serde::{Deserialize, Deserializer, de};

pub(crate) const CONFIG_FILE_NAME: &str = "irlens.toml";

/// The settings for one file, with the matching overrides applied.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct FileConfig {
    pub llvm_version: Option<LlvmVersion>,
    pub triple: Option<String>,
    pub allow: Vec<String>,
    pub is_excluded: bool,
}

/// Caches the nearest `irlens.toml` of each directory. Replace the cache to reload the files.
#[derive(Default)]
pub(crate) struct ConfigCache {
    by_directory: Mutex<HashMap<PathBuf, Option<Arc<ProjectConfig>>>>,
}

impl ConfigCache {
    /// Returns the settings from the nearest `irlens.toml` above `path`, which need not exist.
    pub(crate) fn resolve_file_config(&self, path: &Path) -> Result<FileConfig> {
        let path = make_absolute(path)
            .with_context(|| format!("cannot resolve the path {}", path.display()))?;
        let project = self.find_project(path.parent())?;
        Ok(project.map(|project| project.resolve_file_config(&path)).unwrap_or_default())
    }

    fn find_project(&self, directory: Option<&Path>) -> Result<Option<Arc<ProjectConfig>>> {
        let Some(directory) = directory else { return Ok(None) };
        if let Some(project) = self.by_directory.lock().get(directory) {
            return Ok(project.clone());
        }

        let config_path = directory.join(CONFIG_FILE_NAME);
        let project = match fs::read_to_string(&config_path) {
            Ok(text) => Some(Arc::new(
                ProjectConfig::parse(&text, directory)
                    .with_context(|| format!("invalid {}", config_path.display()))?,
            )),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                self.find_project(directory.parent())?
            }
            Err(error) => bail!("cannot read {}: {error}", config_path.display()),
        };
        self.by_directory.lock().insert(directory.to_owned(), project.clone());
        Ok(project)
    }
}

/// Returns an absolute path without `..`. Symbolic links are resolved only up to the last `..`, so
/// that a linked directory uses the configuration of the project that links to it.
fn make_absolute(path: &Path) -> io::Result<PathBuf> {
    let mut absolute = PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        absolute.push(component);
        if component == Component::ParentDir {
            absolute = fs::canonicalize(absolute)?;
        }
    }
    Ok(absolute)
}

/// One parsed `irlens.toml`.
struct ProjectConfig {
    defaults: FileConfig,
    exclude: Gitignore,
    overrides: Vec<(Gitignore, OverrideTable)>,
}

impl ProjectConfig {
    fn parse(text: &str, directory: &Path) -> Result<ProjectConfig> {
        let root: RootTable = toml::from_str(text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
            anyhow!("line {line}: {}", error.message())
        })?;
        let compile_override =
            |table: OverrideTable| Ok((compile_patterns(directory, &table.paths)?, table));
        Ok(ProjectConfig {
            defaults: FileConfig {
                llvm_version: root.llvm_version,
                triple: root.triple,
                allow: root.allow,
                is_excluded: false,
            },
            exclude: compile_patterns(directory, &root.exclude)?,
            overrides: root.overrides.into_iter().map(compile_override).collect::<Result<_>>()?,
        })
    }

    /// `path` is absolute and below the directory of the `irlens.toml`.
    fn resolve_file_config(&self, path: &Path) -> FileConfig {
        let is_match =
            |patterns: &Gitignore| patterns.matched_path_or_any_parents(path, false).is_ignore();
        let mut config =
            FileConfig { is_excluded: is_match(&self.exclude), ..self.defaults.clone() };
        for (_, table) in self.overrides.iter().filter(|(patterns, _)| is_match(patterns)) {
            config.llvm_version = table.llvm_version.or(config.llvm_version);
            config.triple = table.triple.clone().or(config.triple);
            config.allow.extend_from_slice(&table.allow);
        }
        config
    }
}

fn compile_patterns(directory: &Path, patterns: &[String]) -> Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(directory);
    builder.allow_unclosed_class(false);
    for pattern in patterns {
        // In `.gitignore` syntax `./a` never matches; `/a` has the intended meaning.
        let anchored = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/'));
        builder.add_line(None, anchored.unwrap_or(pattern))?;
    }
    Ok(builder.build()?)
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct RootTable {
    #[serde(deserialize_with = "deserialize_version")]
    llvm_version: Option<LlvmVersion>,
    triple: Option<String>,
    #[serde(deserialize_with = "deserialize_codes")]
    allow: Vec<String>,
    exclude: Vec<String>,
    overrides: Vec<OverrideTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct OverrideTable {
    paths: Vec<String>,
    #[serde(default, deserialize_with = "deserialize_version")]
    llvm_version: Option<LlvmVersion>,
    triple: Option<String>,
    #[serde(default, deserialize_with = "deserialize_codes")]
    allow: Vec<String>,
}

fn deserialize_version<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<LlvmVersion>, D::Error> {
    match toml::Value::deserialize(deserializer)? {
        toml::Value::Integer(major) => LlvmVersion::try_from(major).map_err(de::Error::custom),
        toml::Value::String(text) => text.parse().map_err(de::Error::custom),
        value => Err(de::Error::custom(format_args!(
            "`llvm-version` must be a major version such as 22, found {value}"
        ))),
    }
    .map(Some)
}

fn deserialize_codes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let parse = |name: String| {
        parse_code(&name).map_err(|reason| de::Error::custom(format_args!("`{name}`: {reason}")))
    };
    Vec::deserialize(deserializer)?.into_iter().map(parse).collect()
}

/// Validates the name of a diagnostic code.
pub(crate) fn parse_code(name: &str) -> Result<String, String> {
    if Code::find_by_name(name).is_some() {
        return Ok(name.to_owned());
    }
    Err(
        match irlens_syntax::find_closest_word(
            name,
            Code::list_all().into_iter().map(|code| code.name),
        ) {
            Some(suggestion) => {
                format!("no diagnostic has this code; did you mean `{suggestion}`?")
            }
            None => "no diagnostic has this code; `irlens explain` lists them".to_owned(),
        },
    )
}
