//! Enforces the import rules of docs/architecture.md.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::{ItemUse, UseTree, Visibility};

/// Maps each file to the files that it imports.
type ImportGraph = BTreeMap<PathBuf, BTreeSet<PathBuf>>;
type ModulePath = Vec<String>;

#[test]
fn core_modules_import_only_lower_layers() {
    let layers = read_documented_layers();
    let get_layer = |name: &str| {
        layers.iter().position(|it| it == name).unwrap_or_else(|| panic!("the code map lacks `{name}`"))
    };
    let sources = CrateSources::read("crates/core/src");
    let mut violations = BTreeSet::new();
    for (path, module) in sources.modules.iter().filter(|(path, _)| !path.is_empty()) {
        for target in sources.resolve_imports(path, module).iter().filter_map(|target| target.first()) {
            if get_layer(target) > get_layer(&path[0]) {
                violations.insert(format!("{} imports `{target}`", path.join("::")));
            }
        }
    }
    assert_eq!(violations, BTreeSet::new());
}

#[test]
fn rust_files_have_no_mutual_imports() {
    let mut graph = ImportGraph::new();
    for directory in ["crates/core/src", "crates/app/src", "crates/cli/src", "src-tauri/src/app"] {
        let sources = CrateSources::read(directory);
        for (path, module) in &sources.modules {
            let targets = sources.resolve_imports(path, module);
            graph.insert(
                module.file.clone(),
                targets.iter().map(|it| sources.modules[it].file.clone()).collect(),
            );
        }
    }
    assert_no_mutual_imports(&graph);
}

#[test]
fn page_files_have_no_mutual_imports() {
    let mut graph = ImportGraph::new();
    for file in list_files(&get_repository_root().join("ui/src")) {
        let text = fs::read_to_string(&file).unwrap();
        let specifiers = text.split(" from \"").skip(1).filter_map(|rest| Some(rest.split_once('"')?.0));
        let targets = specifiers.filter(|specifier| specifier.starts_with('.')).flat_map(|specifier| {
            ["", ".ts"].map(|suffix| file.with_file_name(format!("{specifier}{suffix}")).canonicalize().ok())
        });
        graph.insert(file.clone(), targets.flatten().collect());
    }
    assert_no_mutual_imports(&graph);
}

#[track_caller]
fn assert_no_mutual_imports(graph: &ImportGraph) {
    let edges: Vec<_> =
        graph.iter().flat_map(|(from, targets)| targets.iter().map(move |to| (from, to))).collect();
    assert!(!edges.is_empty(), "no import was found");
    let is_mutual =
        |(from, to): &(&PathBuf, &PathBuf)| from < to && graph.get(*to).is_some_and(|it| it.contains(*from));
    let pairs: Vec<_> = edges.into_iter().filter(is_mutual).collect();
    assert!(pairs.is_empty(), "these files import each other: {pairs:#?}");
}

/// Returns the module names from the core crate's table in docs/architecture.md, lowest layer first.
fn read_documented_layers() -> Vec<String> {
    let text = fs::read_to_string(get_repository_root().join("docs/architecture.md")).unwrap();
    let rows = text.lines().skip_while(|line| !line.starts_with("| Module |"));
    let cells = rows.take_while(|line| line.starts_with('|')).filter_map(|row| row.split('|').nth(1));
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(String::from).collect()
}

fn get_repository_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

fn list_files(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { list_files(&path) } else { vec![path] }).collect()
}

/// The modules of one crate, without its tests.
struct CrateSources {
    modules: BTreeMap<ModulePath, SourceModule>,
}

struct SourceModule {
    file: PathBuf,
    imports: Vec<ModuleImport>,
}

/// One leaf of a top-level `use` declaration.
struct ModuleImport {
    segments: Vec<String>,
    is_reexport: bool,
}

impl CrateSources {
    fn read(directory: &str) -> Self {
        let directory = get_repository_root().join(directory);
        let mut modules = BTreeMap::new();
        for file in
            list_files(&directory).into_iter().filter(|file| file.extension().is_some_and(|it| it == "rs"))
        {
            let relative = file.strip_prefix(&directory).unwrap().with_extension("");
            let names = relative.iter().map(|name| name.to_str().unwrap().to_owned());
            let path: ModulePath =
                names.filter(|name| !["mod", "lib", "main"].contains(&name.as_str())).collect();
            if !path.iter().any(|name| name.ends_with("tests") || name == "test_support") {
                modules.insert(path, SourceModule { imports: parse_imports(&file), file });
            }
        }
        Self { modules }
    }

    /// Returns the modules that define the items imported by `module`. Excludes re-exports.
    fn resolve_imports(&self, path: &[String], module: &SourceModule) -> BTreeSet<ModulePath> {
        let imports = module.imports.iter().filter(|import| !import.is_reexport);
        imports.map(|import| self.resolve_path(path, &import.segments)).collect()
    }

    /// Follows re-exports to the defining module. A path into another crate resolves to `start`.
    fn resolve_path(&self, start: &[String], segments: &[String]) -> ModulePath {
        let mut path = start.to_vec();
        for (index, segment) in segments.iter().enumerate() {
            match segment.as_str() {
                "crate" => path.clear(),
                "super" => _ = path.pop(),
                "self" => {}
                _ if self.modules.contains_key(&[&path[..], &segments[index..=index]].concat()) => {
                    path.push(segment.clone());
                }
                _ if index == 0 => break,
                _ => {
                    let is_same_name = |import: &&ModuleImport| import.segments.last() == Some(segment);
                    let Some(import) = self.modules[&path].imports.iter().find(is_same_name) else { break };
                    return self.resolve_path(&path, &import.segments);
                }
            }
        }
        path
    }
}

/// Parses only the unindented `use` declarations, because `syn` rejects some patterns that rustc accepts.
fn parse_imports(file: &Path) -> Vec<ModuleImport> {
    let text = fs::read_to_string(file).unwrap();
    let mut imports = Vec::new();
    for line in text
        .lines()
        .filter(|line| line.starts_with("use ") || line.starts_with("pub") && line.contains(" use "))
    {
        let source = text[text.substr_range(line).unwrap().start..].split_inclusive(';').next().unwrap();
        let declaration: ItemUse = syn::parse_str(source).unwrap();
        let is_reexport = !matches!(declaration.vis, Visibility::Inherited);
        let paths = flatten_use_tree(&declaration.tree);
        imports.extend(paths.into_iter().map(|segments| ModuleImport { segments, is_reexport }));
    }
    imports
}

fn flatten_use_tree(tree: &UseTree) -> Vec<Vec<String>> {
    match tree {
        UseTree::Path(path) => {
            let suffixes = flatten_use_tree(&path.tree).into_iter();
            suffixes.map(|suffix| [vec![path.ident.to_string()], suffix].concat()).collect()
        }
        UseTree::Group(group) => group.items.iter().flat_map(flatten_use_tree).collect(),
        UseTree::Name(name) => vec![vec![name.ident.to_string()]],
        UseTree::Rename(rename) => vec![vec![rename.ident.to_string()]],
        UseTree::Glob(_) => vec![Vec::new()],
    }
}
