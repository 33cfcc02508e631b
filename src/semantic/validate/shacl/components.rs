//! SHACL-SPARQL: `sh:sparql` constraints, and constraint components with validators.

use super::shape::{Constraint, Test};
use super::sparql::Query;
use super::{NS, Path, ShapeError, ShapesGraph};
use crate::data::rdf::{TermId, iri};

/// A shape gets a constraint for each way to pick a value of every parameter.
const MAX_COMBINATIONS: usize = 10_000;

/// The constraint that a shape's `sh:sparql` value states, unless it is deactivated.
pub fn constraint(
    graph: &ShapesGraph,
    shape: TermId,
    path: Option<&Path>,
    node: TermId,
) -> Result<Option<Constraint>, ShapeError> {
    if graph.is_set(node, "deactivated")? {
        return Ok(None);
    }
    let query = Query::read(graph, shape, path, node, Vec::new(), graph.all(node, "message"))?;
    let (component, demand) =
        (format!("{NS}SPARQLConstraintComponent"), "breaks a SPARQL constraint".into());
    Ok(Some(Constraint { test: Test::Sparql(query.into()), component, demand, source: Some(node) }))
}

/// A constraint component that the shapes graph declares.
pub struct Component {
    node: TermId,
    /// Each property, and whether it is optional.
    parameters: Vec<(TermId, bool)>,
}

impl Component {
    pub fn all(graph: &ShapesGraph) -> Result<Vec<Self>, ShapeError> {
        let mut components = Vec::new();
        // SHACL's own vocabulary declares the core components, which are built in.
        for node in graph.subjects().into_iter().filter(|&node| graph.word(node).is_empty()) {
            if graph
                .is_instance(node, |class| class.strip_prefix(NS) == Some("ConstraintComponent"))
            {
                let read = |parameter| {
                    let pathless = || graph.fault(node, "has a sh:parameter with no sh:path");
                    Ok((
                        graph.one(parameter, "path")?.ok_or_else(pathless)?,
                        graph.is_set(parameter, "optional")?,
                    ))
                };
                let parameters = graph
                    .all(node, "parameter")
                    .into_iter()
                    .map(read)
                    .collect::<Result<_, ShapeError>>()?;
                components.push(Self { node, parameters });
            }
        }
        components.retain(|component| component.parameters.iter().any(|parameter| !parameter.1));
        Ok(components)
    }

    /// The constraints of this kind that a shape has.
    pub fn constraints(
        &self,
        graph: &ShapesGraph,
        shape: TermId,
        path: Option<&Path>,
    ) -> Result<Vec<Constraint>, ShapeError> {
        let special = if path.is_some() { "propertyValidator" } else { "nodeValidator" };
        let validators =
            [special, "validator"].into_iter().flat_map(|word| graph.all(self.node, word));
        let Some(validator) = { validators }.next() else { return Ok(Vec::new()) };
        let mut combinations = vec![Vec::new()];
        for &(property, is_optional) in &self.parameters {
            let mut values: Vec<_> = graph.graph.objects(shape, graph.text(property)).collect();
            values.sort_unstable();
            values.dedup();
            if combinations.len() * values.len() > MAX_COMBINATIONS {
                return Err(graph.fault(
                    shape,
                    format!("gives a component over {MAX_COMBINATIONS} combinations of parameters"),
                ));
            } else if !values.is_empty() || !is_optional {
                let name = iri::local_name(graph.text(property)).into_owned();
                let with = |known: &Vec<_>, value| [&known[..], &[(name.clone(), value)]].concat();
                combinations = combinations
                    .iter()
                    .flat_map(|known| values.iter().map(|&value| with(known, value)))
                    .collect();
            }
        }
        let messages = [validator, shape, self.node].map(|node| graph.all(node, "message"));
        let messages =
            messages.into_iter().find(|messages| !messages.is_empty()).unwrap_or_default();
        let constraint = |arguments| {
            let query = Query::read(graph, shape, path, validator, arguments, messages.clone())?;
            let (component, demand) =
                (graph.text(self.node).into(), format!("breaks {}", graph.short(self.node)));
            Ok(Constraint { test: Test::Sparql(query.into()), component, demand, source: None })
        };
        combinations.into_iter().map(constraint).collect()
    }
}
