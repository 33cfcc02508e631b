//! Pre-binding, as a lateral join with a table of values, so that one plan serves many nodes.
//!
//! The table is read through triple patterns, since `VALUES` cannot hold a blank node.

use std::cell::Cell;

use spargebra::Query;
use spargebra::algebra::{AggregateExpression, Expression, GraphPattern, OrderExpression};
use spargebra::term::{NamedNode, TriplePattern, Variable};

/// Followed by a number: the property that leads from a row of the table to that column's value.
pub const COLUMN: &str = "urn:goeswith:bound:";

/// Levels of operators and patterns; `a + b + c` has two. Planning time grows fast with it.
const MAX_DEPTH: usize = 500;

/// A SELECT that runs `query` with `names` bound to each row. For an ASK, the rows that pass.
pub fn for_each_row(query: Query, names: &[&str]) -> Result<Query, String> {
    let (mut pattern, base_iri, is_ask) = match query {
        Query::Select { pattern, base_iri, .. } => (pattern, base_iri, false),
        Query::Ask { pattern, base_iri, .. } => (pattern, base_iri, true),
        _ => return Err("it must be a SELECT or an ASK".into()),
    };
    let bound: Vec<_> = names.iter().map(|&name| Variable::new_unchecked(name)).collect();
    Rewriter { bound: &bound, is_ask, depth: 0.into() }.pattern(&mut pattern, true)?;
    let mut variables = bound.clone();
    pattern.on_in_scope_variable(|variable| {
        if !is_ask && !variables.contains(variable) {
            variables.push(variable.clone());
        }
    });
    if is_ask {
        pattern = GraphPattern::Slice { inner: pattern.into(), start: 0, length: Some(1) };
    }
    let columns = bound.iter().enumerate().map(|(column, variable)| {
        // No query can spell this name.
        let subject = Variable::new_unchecked("bound row").into();
        let predicate = NamedNode::new_unchecked(format!("{COLUMN}{column}")).into();
        GraphPattern::Bgp {
            patterns: vec![TriplePattern { subject, predicate, object: variable.clone().into() }],
        }
    });
    let pattern =
        GraphPattern::Project { inner: in_turn(columns.chain([pattern])).into(), variables };
    Ok(Query::Select { dataset: None, pattern, base_iri })
}

/// Each pattern is matched once for every solution of those before it.
fn in_turn(patterns: impl IntoIterator<Item = GraphPattern>) -> GraphPattern {
    let join = |left: GraphPattern, right: GraphPattern| GraphPattern::Lateral {
        left: left.into(),
        right: right.into(),
    };
    patterns.into_iter().reduce(join).unwrap_or_default()
}

struct Rewriter<'a> {
    bound: &'a [Variable],
    is_ask: bool,
    depth: Cell<usize>,
}

impl Rewriter<'_> {
    fn descend(&self, rewrite: impl FnOnce() -> Result<(), String>) -> Result<(), String> {
        let depth = self.depth.replace(self.depth.get() + 1);
        if depth == MAX_DEPTH {
            return Err(format!("it nests or chains over {MAX_DEPTH} operators or patterns"));
        }
        rewrite()?;
        self.depth.set(depth);
        Ok(())
    }

    fn pattern(&self, pattern: &mut GraphPattern, is_outermost: bool) -> Result<(), String> {
        self.descend(|| self.rewrite(pattern, is_outermost))
    }

    /// Refuses what the standard forbids, and lets the bound variables into every scope.
    fn rewrite(&self, pattern: &mut GraphPattern, is_outermost: bool) -> Result<(), String> {
        use GraphPattern as P;
        let forbidden = |word: &str| Err(format!("SHACL does not allow {word} in a constraint"));
        let widen = |variables: &mut Vec<Variable>| {
            let missing: Vec<_> = self
                .bound
                .iter()
                .filter(|variable| !variables.contains(variable))
                .cloned()
                .collect();
            variables.extend(missing);
        };
        match pattern {
            P::Minus { .. } => return forbidden("MINUS"),
            P::Values { .. } => return forbidden("VALUES"),
            P::Service { .. } => return forbidden("SERVICE"),
            P::Path { .. } => {}
            P::Bgp { patterns } => *pattern = self.split(std::mem::take(patterns)),
            P::Join { left, right } => {
                let is_plain =
                    matches!(**right, P::Bgp { .. } | P::Path { .. } | P::Project { .. });
                let theirs = self.free_variables(right);
                let is_product =
                    is_plain && self.free_variables(left).iter().all(|own| !theirs.contains(own));
                self.pattern(left, false)?;
                self.pattern(right, false)?;
                if is_product {
                    *pattern = in_turn([std::mem::take(&mut **left), std::mem::take(&mut **right)]);
                }
            }
            P::Union { left, right } | P::Lateral { left, right } => {
                self.pattern(left, false)?;
                self.pattern(right, false)?;
            }
            P::LeftJoin { left, right, expression } => {
                self.pattern(left, false)?;
                self.pattern(right, false)?;
                expression.iter_mut().try_for_each(|condition| self.expression(condition))?;
            }
            P::Extend { variable, .. } if self.bound.contains(variable) => {
                return forbidden(&format!("AS {variable}"));
            }
            P::Filter { expr: expression, inner } | P::Extend { inner, expression, .. } => {
                self.expression(expression)?;
                self.pattern(inner, false)?;
            }
            P::OrderBy { inner, expression } => {
                for OrderExpression::Asc(key) | OrderExpression::Desc(key) in expression {
                    self.expression(key)?;
                }
                self.pattern(inner, false)?;
            }
            P::Graph { inner, .. } => self.pattern(inner, false)?,
            P::Distinct { inner } | P::Reduced { inner } | P::Slice { inner, .. } => {
                self.pattern(inner, is_outermost)?
            }
            P::Project { inner, variables } => {
                let starts = &self.bound[..1 + usize::from(self.is_ask)];
                if !is_outermost && !starts.iter().any(|start| variables.contains(start)) {
                    return forbidden("a subquery that does not select $this");
                }
                widen(variables);
                self.pattern(inner, false)?;
            }
            P::Group { inner, variables, aggregates } => {
                // With no keys, an empty input still gives one row.
                if !variables.is_empty() {
                    widen(variables);
                }
                for (_, aggregate) in aggregates {
                    if let AggregateExpression::FunctionCall { expr, .. } = aggregate {
                        self.expression(expr)?;
                    }
                }
                self.pattern(inner, false)?;
            }
        }
        Ok(())
    }

    fn expression(&self, expression: &mut Expression) -> Result<(), String> {
        if let Expression::Exists(pattern) = expression {
            return self.pattern(pattern, false);
        }
        let operands = crate::semantic::sparql::operands(expression);
        self.descend(|| operands.into_iter().try_for_each(|operand| self.expression(operand)))
    }

    fn free_variables(&self, pattern: &GraphPattern) -> Vec<Variable> {
        let mut found = Vec::new();
        pattern.on_in_scope_variable(|variable| {
            found.extend((!self.bound.contains(variable)).then(|| variable.clone()))
        });
        found
    }

    /// The evaluator multiplies out unrelated patterns in memory, where no time limit reaches.
    /// Matched in turn, each of their rows passes through the dataset, which counts them.
    fn split(&self, patterns: Vec<TriplePattern>) -> GraphPattern {
        let mut groups: Vec<(Vec<String>, Vec<TriplePattern>)> = Vec::new();
        let bound: Vec<_> = self.bound.iter().map(Variable::to_string).collect();
        for pattern in patterns {
            let names = [
                pattern.subject.to_string(),
                pattern.predicate.to_string(),
                pattern.object.to_string(),
            ];
            let is_free = |name: &String| name.starts_with(['?', '_']) && !bound.contains(name);
            let mut names: Vec<_> = names.into_iter().filter(is_free).collect();
            let related: Vec<_> = groups
                .extract_if(.., |group| group.0.iter().any(|name| names.contains(name)))
                .collect();
            let mut members = Vec::new();
            for (theirs, patterns) in related {
                names.extend(theirs);
                members.extend(patterns);
            }
            members.push(pattern);
            groups.push((names, members));
        }
        in_turn(groups.into_iter().map(|(_, patterns)| GraphPattern::Bgp { patterns }))
    }
}
