//! Imports run one way: down the layers of `ARCHITECTURE.md`, and in no circle within a folder.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use crate::support::{checkout, files_under};

type Path = Vec<String>;

/// The paths of a `use` tree such as `a::{b, c::{self, d}}`.
fn expand(tree: &str) -> Vec<Path> {
    let (mut paths, mut path, mut starts) = (Vec::new(), Path::new(), vec![0]);
    let tokens = Regex::new(r"\bas\s+\w+|\w+|[{},]").unwrap();
    for token in tokens.find_iter(tree).map(|token| token.as_str()).chain([","]) {
        match token {
            "{" => starts.push(path.len()),
            "," | "}" => {
                let start = *starts.last().unwrap();
                paths.extend((path.len() > start).then(|| path.clone()));
                path.truncate(start);
                if token == "}" {
                    starts.pop();
                }
            }
            _ if token.contains(char::is_whitespace) => {}
            _ => path.push(token.into()),
        }
    }
    paths
}

/// Each module of the crate in `folder`, with the paths from the root that it names outside its tests.
fn imports(folder: &str) -> BTreeMap<Path, Vec<Path>> {
    let named =
        Regex::new(r"(?m)^ *(?:pub(?:\(\w+\))? )?use ([^;]+);|\b((?:crate|super)(?:::\w+)+)")
            .unwrap();
    let unread = Regex::new(r"//.*|#\[cfg\(test\)\]\nmod tests \{(?s:.*)").unwrap();
    let mut modules = BTreeMap::new();
    for file in files_under(&checkout(folder)) {
        let name = file.strip_prefix(checkout(folder)).unwrap().to_str().unwrap();
        let Some(name) = name.strip_suffix(".rs").filter(|name| !name.starts_with("bin/")) else {
            continue;
        };
        let steps = name.split('/').filter(|step| !["mod", "lib", "main"].contains(step));
        let module = Path::from_iter(steps.map(String::from));
        if module.iter().any(|step| ["tests", "fuzz"].contains(&step.as_str())) {
            continue;
        }
        let absolute = |path: Path| {
            path.into_iter().fold(module.clone(), |mut so_far, step| {
                match step.as_str() {
                    "crate" => so_far.clear(),
                    "super" => drop(so_far.pop()),
                    "self" => {}
                    _ => so_far.push(step),
                }
                so_far
            })
        };
        let text = unread.replace_all(&std::fs::read_to_string(&file).unwrap(), "").into_owned();
        let trees =
            named.captures_iter(&text).map(|found| found.get(1).or(found.get(2)).unwrap().as_str());
        let paths = trees.flat_map(expand).map(absolute).collect();
        modules.insert(module, paths);
    }
    modules
}

/// Which module imports from which of its siblings, seen through the re-exports of their parents.
fn edges(modules: &BTreeMap<Path, Vec<Path>>) -> BTreeSet<(String, String)> {
    let home =
        |path: &Path| (0..=path.len()).rfind(|&end| modules.contains_key(&path[..end])).unwrap();
    let source = |path: &Path| {
        let (module, rest) = path.split_at(home(path));
        let mut exports = modules[module].iter().filter(|export| export.last() == rest.first());
        exports.find(|export| home(export) != module.len() || !export.starts_with(module)).cloned()
    };
    let mut edges = BTreeSet::new();
    for (module, paths) in modules {
        for path in paths {
            let path = std::iter::successors(Some(path.clone()), source).take(8).last().unwrap();
            let target = &path[..home(&path)];
            if let Some(fork) = module.iter().zip(target).position(|(own, other)| own != other) {
                edges.insert((module[..=fork].join("::"), target[..=fork].join("::")));
            }
        }
    }
    edges
}

#[test]
fn no_modules_import_each_other() {
    for folder in ["src", "src/bin/goeswith"] {
        let mut edges = edges(&imports(folder));
        assert!(edges.len() > 20, "the imports of {folder} were not found");
        // Peel off each edge that nothing leads to or from, until only circles are left.
        while let Some(loose) = edges.iter().find(|(from, to)| {
            !edges.iter().any(|other| other.1 == *from) || !edges.iter().any(|other| other.0 == *to)
        }) {
            edges.remove(&loose.clone());
        }
        let circles = Vec::from_iter(edges.iter().map(|(from, to)| format!("{from} -> {to}")));
        assert!(circles.is_empty(), "{folder}:\n{}", circles.join("\n"));
    }
}

#[test]
fn a_layer_imports_only_from_those_above_it() {
    let map = std::fs::read_to_string(checkout("ARCHITECTURE.md")).unwrap();
    let row = |layer: &str| map.find(&format!("\n| `{layer}` |")).expect(layer);
    for (from, to) in edges(&imports("src")).iter().filter(|edge| !edge.0.contains("::")) {
        assert!(row(to) < row(from), "{from} imports from {to}");
    }
}
