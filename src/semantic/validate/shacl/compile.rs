//! Finds the shapes that have targets, and compiles them with all that they call.

use rustc_hash::{FxHashMap, FxHashSet};

use super::components::Component;
use super::shape::{Shape, ShapeId};
use super::{NS, Path, ShapeError, ShapesGraph};
use crate::data::rdf::vocab::{owl, rdf, rdfs};
use crate::data::rdf::{Index, TermId};

/// Checking descends by recursion.
const MAX_DEPTH: usize = 100;

pub struct Compiler<'a> {
    pub graph: &'a ShapesGraph,
    data: &'a Index,
    pub components: Vec<Component>,
    shapes: Vec<Shape>,
    /// The number of each shape, and how deep the shapes that it calls are nested.
    done: FxHashMap<TermId, (ShapeId, usize)>,
    /// The shapes being compiled, outermost first, each with the depth found below it so far.
    open: Vec<(TermId, usize)>,
}

/// The compiled shapes, and the declared ones that have no target and that none of those calls.
pub fn shapes(graph: &ShapesGraph, data: &Index) -> Result<(Vec<Shape>, Vec<TermId>), ShapeError> {
    let (shapes, done, open) = Default::default();
    let mut compiler =
        Compiler { graph, data, components: Component::all(graph)?, shapes, done, open };
    let mut untargeted = Vec::new();
    for node in graph.subjects() {
        let is_shape =
            |class: &str| matches!(class.strip_prefix(NS), Some("NodeShape" | "PropertyShape"));
        let is_declared = graph.is_instance(node, is_shape);
        match compiler.targets(node, is_declared)? {
            _ if graph.is_set(node, "deactivated")? => {}
            Some(targets) => {
                let shape = compiler.shape(node)?;
                compiler.shapes[shape].targets = Some(targets);
            }
            None if is_declared => untargeted.push(node),
            None => {}
        }
    }
    // A shape that an unused one calls is not worth a finding of its own.
    let called: FxHashSet<_> = graph.graph.statements().iter().map(|said| said.object).collect();
    untargeted.retain(|node| !called.contains(node));
    Ok((compiler.shapes, untargeted))
}

impl Compiler<'_> {
    /// A class and those below it in the data.
    pub fn subclasses(&self, class: TermId) -> Vec<TermId> {
        let Some(below) = self.graph.terms().find_iri(rdfs::SUB_CLASS_OF) else {
            return vec![class];
        };
        Path::Repeated(Path::Inverse(Path::Property(below).into()).into(), '*')
            .values(self.data, class)
    }

    fn targets(&self, node: TermId, is_declared: bool) -> Result<Option<Vec<TermId>>, ShapeError> {
        let (graph, data) = (self.graph, self.data);
        let is_a = graph.terms().find_iri(rdf::TYPE);
        let instances = |class| {
            let classes = self.subclasses(class).into_iter();
            classes.flat_map(move |class| {
                is_a.into_iter().flat_map(move |is_a| data.subjects(is_a, class))
            })
        };
        let is_class = is_declared
            && graph.is_instance(node, |class| class == rdfs::CLASS || class == owl::CLASS);
        let mut found = is_class.then(|| Vec::from_iter(instances(node)));
        for said in graph.graph.about(node) {
            let (word, target) = (graph.word(said.predicate), said.object);
            let ends = |end: usize| data.pairs(target).iter().map(|pair| pair[end]).collect();
            let nodes = match word {
                "targetNode" => vec![target],
                "targetClass" | "targetSubjectsOf" | "targetObjectsOf"
                    if graph.terms().is_literal(target) =>
                {
                    return Err(graph.fault(node, format!("has text for sh:{word}; write an IRI")));
                }
                "targetClass" => instances(target).collect(),
                "targetSubjectsOf" => ends(0),
                "targetObjectsOf" => ends(1),
                "target" => {
                    return Err(graph.fault(node, "has sh:target, which is not SHACL Core or SHACL-SPARQL; use sh:targetClass with a sh:sparql constraint"));
                }
                _ => continue,
            };
            found.get_or_insert_default().extend(nodes);
        }
        if let Some(nodes) = &mut found {
            nodes.sort_unstable();
            nodes.dedup();
        }
        Ok(found)
    }

    pub fn shape(&mut self, node: TermId) -> Result<ShapeId, ShapeError> {
        let graph = self.graph;
        if let Some(start) = self.open.iter().position(|open| open.0 == node) {
            let steps = self.open[start..].iter().map(|open| open.0).chain([node]);
            let steps: Vec<_> = steps.map(|shape| graph.name_of(shape)).collect();
            let remedy = "SHACL gives that no meaning, so use sh:class in place of one sh:node";
            return Err(
                graph.fault(node, format!("is recursive ({}); {remedy}", steps.join(" → ")))
            );
        } else if graph.terms().is_literal(node) {
            let caller = self.open.last().map_or(node, |open| open.0);
            return Err(
                graph.fault(caller, format!("has {} where a shape belongs", graph.short(node)))
            );
        }
        let known = self.done.get(&node).copied();
        if self.open.len() + known.map_or(0, |known| known.1) >= MAX_DEPTH {
            return Err(graph.fault(node, format!("is nested more than {MAX_DEPTH} deep")));
        }
        let (number, depth) = known.map_or_else(|| self.add(node), Ok)?;
        if let Some(caller) = self.open.last_mut() {
            caller.1 = caller.1.max(depth + 1);
        }
        Ok(number)
    }

    fn add(&mut self, node: TermId) -> Result<(ShapeId, usize), ShapeError> {
        let graph = self.graph;
        self.open.push((node, 0));
        let path =
            graph.one(node, "path")?.map(|path| Path::read(graph, node, path)).transpose()?;
        let is_off = graph.is_set(node, "deactivated")?;
        let constraints = if is_off { Vec::new() } else { self.constraints(node, path.as_ref())? };
        let (severity, messages) = (graph.one(node, "severity")?, graph.all(node, "message"));
        let added = (self.shapes.len(), self.open.pop().map_or(0, |open| open.1));
        self.shapes.push(Shape { node, path, targets: None, severity, messages, constraints });
        self.done.insert(node, added);
        Ok(added)
    }
}
