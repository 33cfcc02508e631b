//! The rules for property values and for equality.
//!
//! A link from `a` to `b` carries restrictions from `a` to `b`. Two individuals are linked both
//! ways; a sample is linked only to what has it as a neighbour.

use super::*;

/// The individuals found to be one, as a forest.
#[derive(Default)]
pub(super) struct Equality {
    parents: FxHashMap<Thing, (Thing, Proof)>,
    /// How many memberships, links and equalities there were when they were last shared.
    shared_at: usize,
}

impl Saturation<'_> {
    pub(super) fn relate(&mut self, from: Thing, role: Role, to: Thing, proof: Proof) {
        self.link(from, role, to, proof);
        self.link(to, role.inverse(), from, proof);
    }

    pub(super) fn link(&mut self, from: Thing, role: Role, to: Thing, proof: Proof) {
        for (role, implied, rules) in self.rules.implied(role) {
            if !self.spend() || rules.kept && self.links.contains_key(&(from, role, to)) {
                continue;
            }
            let proof = self.proofs.both(proof, implied);
            if rules.kept {
                self.links.insert((from, role, to), proof);
                self.sides.entry((from, role)).or_default().links.push((to, proof));
            }
            self.steps.push_back(Step::Link(from, role, to, proof));
        }
    }

    fn neighbours(&self, thing: Thing, role: Role) -> Vec<(Thing, Proof)> {
        self.sides.get(&(thing, role)).map(|side| side.links.clone()).unwrap_or_default()
    }

    /// The limits on a thing's neighbours along exactly this role.
    pub(super) fn limits(&self, thing: Thing, role: Role) -> Vec<(Limit, Proof)> {
        let general = self.rules.implied(role).take(1).flat_map(|implied| &implied.2.limits);
        let own = self.sides.get(&(thing, role)).into_iter().flat_map(|side| &side.limits);
        general.chain(own).copied().collect()
    }

    pub(super) fn follow_link(&mut self, from: Thing, role: Role, to: Thing, proof: Proof) {
        for (limit, limited) in self.limits(from, role) {
            self.apply(from, role, to, limit, [proof, limited]);
        }
        let Some((_, _, rules)) = self.rules.implied(role).next() else { return };
        for &([first, second, whole], axiom) in &rules.chains {
            if role == first {
                for (end, next) in self.neighbours(to, second) {
                    self.chain([from, end], whole, [proof, next, axiom]);
                }
            }
            if role == second {
                for (start, before) in self.leading_to(from, first) {
                    self.chain([start, to], whole, [before, proof, axiom]);
                }
            }
        }
        if self.is_sample(from) {
            return;
        }
        if let Some(axiom) = rules.irreflexive.filter(|_| from == to) {
            let proof = self.proofs.both(proof, axiom);
            self.clash(from, Clash::Irreflexive(role), proof);
        }
        for &(other, axiom) in &rules.disjoint {
            if let Some(&also) = self.links.get(&(from, other, to)) {
                let proof = self.proofs.all([proof, also, axiom]);
                let (focus, neighbour) = if self.is_sample(to) { (to, from) } else { (from, to) };
                self.clash(focus, Clash::DisjointRoles(role, other, neighbour), proof);
            }
        }
    }

    fn chain(&mut self, [from, to]: [Thing; 2], role: Role, proofs: [Proof; 3]) {
        if self.spend() && !self.links.contains_key(&(from, role, to)) {
            let proof = self.proofs.all(proofs);
            self.link(from, role, to, proof);
            if self.is_sample(from) || self.is_sample(to) {
                self.samples.note_link(from, role, to, proof);
            }
        }
    }

    /// The links that end at `thing`.
    fn leading_to(&self, thing: Thing, role: Role) -> Vec<(Thing, Proof)> {
        let mut found = self.neighbours(thing, role.inverse());
        found.retain(|&(other, _)| !self.is_sample(thing) && !self.is_sample(other));
        for &(from, along, proof) in self.samples.links_to(thing) {
            if self.rules.implied(along).any(|implied| implied.0 == role) {
                found.push((from, self.links.get(&(from, role, thing)).copied().unwrap_or(proof)));
            }
        }
        found
    }

    pub(super) fn restrict(&mut self, thing: Thing, role: Role, limit: Limit, proof: Proof) {
        self.sides.entry((thing, role)).or_default().limits.push((limit, proof));
        self.samples.review(thing);
        for (neighbour, link) in self.neighbours(thing, role) {
            self.apply(thing, role, neighbour, limit, [link, proof]);
        }
    }

    /// Applies anew the at-most-one limits of whatever has `thing` as a value.
    pub(super) fn recount(&mut self, thing: Thing, role: Role) {
        for (owner, link) in self.leading_to(thing, role) {
            for (limit, limited) in self.limits(owner, role) {
                self.apply(owner, role, thing, limit, [link, limited]);
            }
        }
    }

    fn apply(&mut self, from: Thing, role: Role, to: Thing, limit: Limit, proofs: [Proof; 2]) {
        match limit {
            Limit::AllAre(range) if self.is_literal(to) => {
                let Some(false) = self.concepts.holds(range, to) else { return };
                let proof = self.proofs.all(proofs);
                self.clash(from, Clash::BadValue(role, to), proof);
            }
            Limit::AllAre(class) if !self.members.contains_key(&(to, class)) => {
                let proof = self.proofs.all(proofs);
                self.derive(to, class, proof);
            }
            Limit::AtMostOne(class) if !self.is_sample(from) && !self.is_sample(to) => {
                let Some(member) = self.membership(to, class) else { return };
                let proof = self.proofs.all(proofs.into_iter().chain([member]));
                let first = *self.only.entry((from, role, class)).or_insert((to, proof));
                if first.0 != to {
                    let proof = self.proofs.both(first.1, proof);
                    self.equate(from, [first.0, to], proof);
                }
            }
            _ => {}
        }
    }

    /// The individual that stands for all that equal `thing`, and why.
    fn root(&mut self, thing: Thing) -> (Thing, Proof) {
        let (mut root, mut proof) = (thing, Proof::NONE);
        while let Some(&(parent, step)) = self.equality.parents.get(&root) {
            (root, proof) = (parent, self.proofs.both(proof, step));
        }
        if root != thing {
            self.equality.parents.insert(thing, (root, proof));
        }
        (root, proof)
    }

    /// Makes two things one. If they are different values, that is a clash of `owner`.
    pub(super) fn equate(&mut self, owner: Thing, [a, b]: [Thing; 2], proof: Proof) {
        let terms = self.concepts.terms;
        let is_known = |literal| datatype::identity(literal).is_some();
        match (terms.get(a), terms.get(b)) {
            _ if a == b => {}
            (TermRef::Literal(x), TermRef::Literal(y)) if is_known(x) && is_known(y) => {
                self.clash(owner, Clash::TwoValues(a, b), proof);
            }
            (TermRef::Literal(_), _) | (_, TermRef::Literal(_)) => {}
            _ => {
                let ((a, to_a), (b, to_b)) = (self.root(a), self.root(b));
                if a != b {
                    let proof = self.proofs.all([to_a, to_b, proof]);
                    self.equality.parents.insert(a.max(b), (a.min(b), proof));
                }
            }
        }
    }

    /// Moves what is known of equal individuals to their root, and the root's classes back.
    /// True if there may be more to do.
    pub(super) fn share_between_equals(&mut self) -> bool {
        let size = self.members.len() + self.links.len() + self.equality.parents.len();
        if self.equality.parents.is_empty() || self.equality.shared_at == size {
            return false;
        }
        self.equality.shared_at = size;
        let mut merged: Vec<Thing> = self.equality.parents.keys().copied().collect();
        merged.sort_unstable();
        let mut equals: FxHashMap<Thing, Vec<(Thing, Proof)>> = FxHashMap::default();
        for thing in merged {
            let (root, proof) = self.root(thing);
            equals.entry(root).or_default().push((thing, proof));
            equals.insert(thing, vec![(root, proof)]);
        }
        self.allowance = self.allowance.saturating_sub(size / 16);
        let members = self.members.iter().filter(|member| equals.contains_key(&member.0.0));
        let mut members: Vec<_> = members.map(|(&member, &proof)| (member, proof)).collect();
        members.sort_unstable_by_key(|member| member.0);
        for ((thing, concept), proof) in members {
            let is_root = !self.equality.parents.contains_key(&thing);
            if is_root && self.concepts.single(concept).is_some() {
                continue;
            }
            for &(equal, same) in &equals[&thing] {
                if self.spend() && !self.members.contains_key(&(equal, concept)) {
                    let proof = self.proofs.both(proof, same);
                    self.derive(equal, concept, proof);
                }
            }
        }
        let moved = |thing| self.equality.parents.contains_key(thing);
        let links = self.links.iter().filter(|((from, _, to), _)| moved(from) || moved(to));
        let mut links: Vec<_> = links.map(|(&link, &proof)| (link, proof)).collect();
        links.sort_unstable_by_key(|link| link.0);
        for ((from, role, to), proof) in links {
            let ((from, a), (to, b)) = (self.root(from), self.root(to));
            let proof = self.proofs.all([proof, a, b]);
            self.link(from, role, to, proof);
        }
        self.allowance > 0
    }

    /// Equates the named members of a class that agree on a key. True if any were.
    pub(super) fn match_keys(&mut self) -> bool {
        let before = self.equality.parents.len();
        for (class, roles, axiom) in self.rules.keys.iter().filter(|key| !key.1.is_empty()) {
            let is_named = |&term: &TermId| self.concepts.terms.as_iri(term).is_some();
            let mut named: Vec<Thing> = self.entered.keys().copied().filter(is_named).collect();
            named.sort_unstable();
            let mut holders: FxHashMap<Vec<Thing>, (Thing, Proof)> = FxHashMap::default();
            for thing in named {
                let Some(member) = self.membership(thing, *class) else { continue };
                let mut keys = vec![(Vec::new(), self.proofs.both(member, *axiom))];
                for &role in roles {
                    let mut values = self.neighbours(thing, role);
                    values.retain(|value| !self.is_sample(value.0));
                    for (key, so_far) in std::mem::take(&mut keys) {
                        for &(value, link) in &values {
                            if self.spend() {
                                keys.push((
                                    [&key[..], &[value]].concat(),
                                    self.proofs.both(so_far, link),
                                ));
                            }
                        }
                    }
                }
                for (key, proof) in keys {
                    let (first, held) = *holders.entry(key).or_insert((thing, proof));
                    let proof = self.proofs.both(held, proof);
                    self.equate(thing, [first, thing], proof);
                }
            }
        }
        self.equality.parents.len() > before
    }
}
