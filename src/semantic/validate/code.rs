//! The stable codes of findings. `docs/validation.md` has an entry for each.

use super::{Finding, Severity};

/// A kind of finding.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Code {
    /// The code itself, such as `is-a-cycle`.
    pub name: &'static str,
    /// Its severity unless a request, a shape or the check itself says otherwise.
    pub severity: Severity,
    /// How to mend it.
    pub remedy: &'static str,
}

macro_rules! codes {
    ($($constant:ident $name:literal $severity:ident $remedy:literal),* $(,)?) => {
        $(pub const $constant: Code = Code { name: $name, severity: Severity::$severity, remedy: $remedy };)*

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$($constant),*];
        }
    };
}

codes! {
    IS_A_CYCLE "is-a-cycle" Error "Remove one edge of the loop, or state that the classes are equivalent.",
    DANGLING_NEED "dangling-need" Error "Correct the name, or add the class or product.",
    DANGLING_PARENT "dangling-parent" Error "Correct the name, declare the class, or load the file that does.",
    UNKNOWN_TERM "unknown-term" Error "Correct the spelling; a misspelt term has no meaning.",
    MALFORMED_CODE "malformed-code" Error "Write all eight digits, with 00 for the levels not used.",
    CONTRADICTING_PARENT "contradicting-parent" Error "Correct the code or the parent.",
    DUPLICATE_ID "duplicate-id" Error "Give each thing its own id, or remove the repeated row.",
    DUPLICATE_CODE "duplicate-code" Error "Keep one class for the code, or make the others its subclasses.",
    NEGATIVE_PRICE "negative-price" Error "Correct the price, or leave it out.",
    INVALID_LITERAL "invalid-literal" Error "Correct the value or its datatype.",
    INVALID_RULE "invalid-rule" Error "Correct the rule, or load the products that it speaks of.",
    MISUSED_TERM "misused-term" Error "Use the gw: term as the message says.",
    INCONSISTENT "inconsistent" Error "Remove or weaken one of the axioms listed.",
    UNSATISFIABLE_CLASS "unsatisfiable-class" Error "Remove or weaken one of the axioms listed.",
    SHACL_CORE "shacl-core" Error "Correct the data, or the shape.",
    SHACL_SPARQL "shacl-sparql" Error "Correct the data, or the shape.",
    MISSING_IMPORT "missing-import" Warning "Put the imported file beside this one, or name it too.",
    SELF_NEED "self-need" Warning "Remove the need; nothing is recommended with itself.",
    IGNORED_NEED "ignored-need" Warning "Write `gw:needs some` a named class; give a union or intersection a name of its own.",
    UNMET_NEED "unmet-need" Warning "Stock a product for it, or remove the need.",
    REDUNDANT_NEED "redundant-need" Warning "Remove it; needs are inherited.",
    REDUNDANT_IS_A "redundant-is-a" Warning "Remove it; as a short cut, it also raises degrees.",
    DUPLICATE_LABEL "duplicate-label" Warning "Rename one, so that people and commands can tell them apart.",
    MISSING_LABEL "missing-label" Warning "Add a name or an rdfs:label.",
    UNCLASSIFIED_PRODUCT "unclassified-product" Warning "Give it a category, through which it inherits and meets needs.",
    MIXED_UNITS "mixed-units" Warning "Use one kind of unit, or split the attribute in two.",
    MIXED_TYPES "mixed-types" Warning "Write a number, or leave the value out.",
    UNFINISHED_REASONING "unfinished-reasoning" Warning "Validate the ontology in parts.",
    UNUSED_SHAPE "unused-shape" Warning "Check the shape's target, and its namespace, against the data.",
    NO_SHAPES "no-shapes" Warning "Give `shapes` a file of shapes that have targets.",
}

impl Finding {
    /// How to mend findings of this code.
    pub fn remedy(&self) -> &'static str {
        Code::ALL.iter().find(|code| code.name == self.code).map_or("", |code| code.remedy)
    }
}
