//! Which axioms each conclusion rests on, shared between conclusions.

use rustc_hash::FxHashSet;

/// No axiom, one axiom, or a pair of proofs kept in [`Proofs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Proof(u32);

const AXIOM: u32 = 1 << 31;

impl Proof {
    pub const NONE: Self = Self(u32::MAX);

    pub fn axiom(position: usize) -> Self {
        Self(AXIOM | position as u32)
    }
}

#[derive(Default)]
pub struct Proofs(Vec<[Proof; 2]>);

impl Proofs {
    pub fn both(&mut self, a: Proof, b: Proof) -> Proof {
        if a == Proof::NONE || a == b {
            return b;
        } else if b == Proof::NONE {
            return a;
        }
        self.0.push([a, b]);
        Proof(self.0.len() as u32 - 1)
    }

    pub fn all(&mut self, proofs: impl IntoIterator<Item = Proof>) -> Proof {
        proofs.into_iter().fold(Proof::NONE, |so_far, proof| self.both(so_far, proof))
    }

    /// The positions of the axioms under a proof, sorted.
    pub fn axioms(&self, proof: Proof) -> Vec<usize> {
        let (mut pending, mut axioms) = (vec![proof], Vec::new());
        let mut seen = FxHashSet::from_iter([Proof::NONE]);
        while let Some(proof) = pending.pop() {
            match proof.0 & AXIOM {
                _ if !seen.insert(proof) => {}
                0 => pending.extend(self.0[proof.0 as usize]),
                _ => axioms.push((proof.0 & !AXIOM) as usize),
            }
        }
        axioms.sort_unstable();
        axioms
    }
}
