//! Turns the text of a category (an id, code, name or path) into a class.

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes;
use super::draft::Draft;
use crate::data::catalogue::{KeyForm, Kind, Node, fold};
use crate::data::rdf::iri;
use crate::data::rdf::vocab::rdfs;
use crate::data::unspsc::UnspscCode;

/// Matches categories against the classes that the sources declare, and makes the rest.
#[derive(Default)]
pub struct Categories {
    /// By parent (none for a root that a path made) and folded name.
    children: FxHashMap<(Node, String), Node>,
    has_parent: FxHashSet<Node>,
    /// Most catalogues give ids, and never need the two tables above.
    indexed: bool,
}

/// A class is named by all the steps above it, so an endless path would take quadratic room. The
/// steps past this many stay in the last one's name.
const MAX_STEPS: usize = 32;

fn steps(path: &str) -> Vec<&str> {
    path.splitn(MAX_STEPS, '>').map(str::trim).filter(|step| !step.is_empty()).collect()
}

impl Categories {
    pub fn class(&mut self, draft: &mut Draft, text: &str) -> Option<Node> {
        if let Some(code) =
            UnspscCode::from_cell(text).and_then(|code| draft.coded.get(&code.number()))
        {
            return Some(*code);
        }
        if let [class] = draft.named(text, |kind| kind == Kind::Class)[..] {
            return Some(class);
        }
        if let Some(code) = UnspscCode::from_cell(text) {
            return Some(classes::of_code(draft, code));
        }
        let steps = steps(text);
        let (known, mut class) = self.longest_match(draft, &steps);
        // A table may put its department before a category that is a class's id or code.
        if let Some(&last) = steps.last().filter(|_| steps.len() > known.max(1)) {
            let declared = draft.graph.terms.find_iri(&iri::mint(iri::CLASS, last));
            let declared = declared.filter(|&term| !draft.graph.positions(term).is_empty());
            if declared.is_some() || UnspscCode::from_cell(last).is_some() {
                return self.class(draft, last);
            }
        }
        for (depth, step) in steps.iter().enumerate().skip(known) {
            let child =
                classes::create(draft, &iri::mint(iri::CLASS, &steps[..=depth].join(" > ")));
            let name = draft.graph.terms.string(step);
            draft.rows[child.index()].name = name;
            draft.call(child, name, KeyForm::Name);
            draft.imply(draft.rows[child.index()].term, rdfs::LABEL, name);
            if let Some(parent) = class.present() {
                classes::link(draft, child, parent);
            }
            self.children.insert((class, fold(step)), child);
            class = child;
        }
        class.present()
    }

    /// The class at the end of a path, if all of the path exists.
    pub fn existing(&mut self, draft: &Draft, path: &str) -> Option<Node> {
        let steps = steps(path);
        let (known, class) = self.longest_match(draft, &steps);
        class.present().filter(|_| known == steps.len())
    }

    /// How many of the first steps exist, and the class they lead to.
    fn longest_match(&mut self, draft: &Draft, steps: &[&str]) -> (usize, Node) {
        let Some(first) = steps.first() else { return (0, Node::NONE) };
        self.index(draft);
        let mut starts = draft.named(first, |kind| kind == Kind::Class);
        let is_unique = starts.len() == 1;
        starts.extend(self.children.get(&(Node::NONE, fold(first))));
        // A name that several branches use counts only as a root, or if the path goes on below it.
        let matched = (starts.into_iter().rev())
            .map(|start| (self.descend(start, &steps[1..]), !self.has_parent.contains(&start)))
            .filter(|&((depth, _), is_root)| depth > 0 || is_root || is_unique)
            .max_by_key(|&((depth, _), is_root)| (depth, is_root));
        matched.map_or((0, Node::NONE), |((depth, end), _)| (depth + 1, end))
    }

    /// How many of `steps` exist below `start`, and the last class that does.
    fn descend(&self, start: Node, steps: &[&str]) -> (usize, Node) {
        let mut reached = (0, start);
        for step in steps {
            let Some(&child) = self.children.get(&(reached.1, fold(step))) else { break };
            reached = (reached.0 + 1, child);
        }
        reached
    }

    fn index(&mut self, draft: &Draft) {
        if std::mem::replace(&mut self.indexed, true) {
            return;
        }
        for &(child, parent) in
            draft.parents.iter().filter(|edge| draft.kind(edge.0) == Kind::Class)
        {
            let row = draft.rows[child.index()];
            self.has_parent.insert(child);
            let label = row.name.present().map(|name| draft.graph.terms.text(name).into());
            for name in label.into_iter().chain([iri::local_name(draft.graph.terms.text(row.term))])
            {
                self.children.entry((parent, fold(&name))).or_insert(child);
            }
        }
    }
}
