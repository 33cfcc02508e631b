//! Samples: the imagined members of classes, and the neighbours that existentials call for.

use std::collections::BTreeSet;

use super::*;

type Edges = FxHashMap<Thing, Vec<(Thing, Role, Proof)>>;

#[derive(Default)]
pub(super) struct Samples {
    /// By the classes that a sample starts in.
    by_classes: FxHashMap<Vec<Concept>, Thing>,
    /// The existential restrictions of each thing.
    required: FxHashMap<Thing, Vec<(Role, Concept, Proof)>>,
    /// The things that have gained a restriction since they were given neighbours.
    to_review: BTreeSet<Thing>,
    given: FxHashSet<(Thing, Role, Thing)>,
    /// What has each sample as a neighbour.
    owners: Edges,
    /// The one-way links, by where they end.
    incoming: Edges,
}

impl Samples {
    pub fn owners(&self, sample: Thing) -> &[(Thing, Role, Proof)] {
        self.owners.get(&sample).map_or(&[], Vec::as_slice)
    }

    pub fn links_to(&self, thing: Thing) -> &[(Thing, Role, Proof)] {
        self.incoming.get(&thing).map_or(&[], Vec::as_slice)
    }

    pub fn note_link(&mut self, from: Thing, role: Role, to: Thing, proof: Proof) {
        self.incoming.entry(to).or_default().push((from, role, proof));
    }

    pub fn review(&mut self, thing: Thing) {
        if self.required.contains_key(&thing) {
            self.to_review.insert(thing);
        }
    }
}

impl Saturation<'_> {
    /// The sample of the things that are in all of `classes`, which is sorted.
    pub fn sample(&mut self, classes: &[Concept]) -> Thing {
        if let Some(&sample) = self.samples.by_classes.get(classes) {
            return sample;
        }
        let sample = TermId(self.concepts.thing.0 + self.samples.by_classes.len() as u32);
        self.samples.by_classes.insert(classes.to_vec(), sample);
        let singles = classes.iter().filter_map(|&class| self.concepts.single(class));
        let mut literals = singles.filter(|&term| self.concepts.terms.is_literal(term));
        if let Some(literal) = literals.next() {
            if classes.iter().any(|&range| self.concepts.holds(range, literal) == Some(false)) {
                self.clash(sample, Clash::Nothing, Proof::NONE);
            }
            return sample;
        }
        for &class in classes.iter().chain([&self.concepts.thing]) {
            self.state(sample, class, Proof::NONE);
        }
        sample
    }

    pub(super) fn require(&mut self, thing: Thing, role: Role, class: Concept, proof: Proof) {
        if let Some(value) = self.concepts.single(class) {
            let value = self.enter(value);
            if !self.is_sample(thing) {
                return self.relate(thing, role, value, proof);
            }
            self.link_one_way(value, role.inverse(), thing, proof);
        }
        self.samples.required.entry(thing).or_default().push((role, class, proof));
        self.samples.review(thing);
    }

    fn link_one_way(&mut self, from: Thing, role: Role, to: Thing, proof: Proof) {
        self.link(from, role, to, proof);
        if self.rules.implied(role).any(|implied| !implied.2.chains.is_empty()) {
            self.samples.note_link(from, role, to, proof);
        }
    }

    /// Gives the things under review a neighbour for each existential. True if there were any.
    pub(super) fn give_neighbours(&mut self) -> bool {
        let things = std::mem::take(&mut self.samples.to_review);
        for &thing in &things {
            let required = self.samples.required[&thing].clone();
            for &(role, class, proof) in &required {
                let mut known = vec![(class, proof)];
                self.describe_neighbour(thing, role, &required, &mut known);
                known.sort_by_key(|known| known.0);
                known.dedup_by_key(|known| known.0);
                self.allowance = self.allowance.saturating_sub(known.len());
                let sample = self.sample(&known.iter().map(|known| known.0).collect::<Vec<_>>());
                if !self.spend() {
                    return false;
                } else if self.samples.given.insert((thing, role, sample)) {
                    let proof = self.proofs.all(known.iter().map(|known| known.1).chain([proof]));
                    self.link_one_way(sample, role.inverse(), thing, proof);
                    self.samples.owners.entry(sample).or_default().push((thing, role, proof));
                    if let Some(&(_, cause)) = self.clashes.get(&sample) {
                        let proof = self.proofs.both(proof, cause);
                        self.clash(thing, Clash::NoNeighbour(role), proof);
                    }
                }
            }
        }
        !things.is_empty()
    }

    /// Adds the classes that any neighbour of `thing` along `role` must be in.
    fn describe_neighbour(
        &mut self,
        thing: Thing,
        role: Role,
        required: &[(Role, Concept, Proof)],
        known: &mut Vec<(Concept, Proof)>,
    ) {
        for (wider, implied, _) in self.rules.implied(role) {
            for (limit, limited) in self.limits(thing, wider) {
                match limit {
                    Limit::AllAre(class) => known.push((class, self.proofs.both(implied, limited))),
                    // The one neighbour has to meet every existential along this role.
                    Limit::AtMostOne(counted) if counted == self.concepts.thing => {
                        for &(other, class, proof) in required {
                            if let Some(too) = self.rules.implied(other).find(|it| it.0 == wider) {
                                known.push((
                                    class,
                                    self.proofs.all([implied, limited, proof, too.1]),
                                ));
                            }
                        }
                    }
                    Limit::AtMostOne(_) => {}
                }
            }
        }
    }
}
