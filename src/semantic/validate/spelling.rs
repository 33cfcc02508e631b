//! Slips in the terms of the standard vocabularies, and of ours.

use std::sync::LazyLock;

use super::shacl;
use crate::data::rdf::vocab::{gw, owl, rdf, rdfs, skos, xsd};

const RDF: &str = "type first rest nil List Property Statement subject predicate object value Bag \
    Seq Alt li XMLLiteral HTML JSON langString dirLangString PlainLiteral langRange language \
    direction CompoundLiteral reifies";
const RDFS: &str = "Resource Class Literal Datatype Container ContainerMembershipProperty \
    subClassOf subPropertyOf domain range label comment seeAlso isDefinedBy member";
const OWL: &str = "AllDifferent AllDisjointClasses AllDisjointProperties Annotation \
    AnnotationProperty AsymmetricProperty Axiom Class DataRange DatatypeProperty DeprecatedClass \
    DeprecatedProperty FunctionalProperty InverseFunctionalProperty IrreflexiveProperty \
    NamedIndividual NegativePropertyAssertion Nothing ObjectProperty Ontology OntologyProperty \
    ReflexiveProperty Restriction SymmetricProperty Thing TransitiveProperty allValuesFrom \
    annotatedProperty annotatedSource annotatedTarget assertionProperty backwardCompatibleWith \
    bottomDataProperty bottomObjectProperty cardinality complementOf datatypeComplementOf \
    deprecated differentFrom disjointUnionOf disjointWith distinctMembers equivalentClass \
    equivalentProperty hasKey hasSelf hasValue imports incompatibleWith intersectionOf inverseOf \
    maxCardinality maxQualifiedCardinality members minCardinality minQualifiedCardinality onClass \
    onDataRange onDatatype onProperties onProperty oneOf priorVersion propertyChainAxiom \
    propertyDisjointWith qualifiedCardinality rational real sameAs someValuesFrom \
    sourceIndividual targetIndividual targetValue topDataProperty topObjectProperty unionOf \
    versionIRI versionInfo withRestrictions";
const SKOS: &str = "Collection Concept ConceptScheme OrderedCollection altLabel broadMatch broader \
    broaderTransitive changeNote closeMatch definition editorialNote exactMatch example \
    hasTopConcept hiddenLabel historyNote inScheme mappingRelation member memberList narrowMatch \
    narrower narrowerTransitive notation note prefLabel related relatedMatch scopeNote \
    semanticRelation topConceptOf";
const XSD: &str = "string boolean decimal integer double float date time dateTime dateTimeStamp \
    gYear gMonth gDay gYearMonth gMonthDay duration yearMonthDuration dayTimeDuration byte short \
    int long unsignedByte unsignedShort unsignedInt unsignedLong positiveInteger \
    nonNegativeInteger negativeInteger nonPositiveInteger hexBinary base64Binary anyURI language \
    normalizedString token NMTOKEN NMTOKENS Name NCName QName NOTATION ID IDREF IDREFS ENTITY \
    ENTITIES anyType anySimpleType anyAtomicType length minLength maxLength pattern minInclusive \
    minExclusive maxInclusive maxExclusive totalDigits fractionDigits enumeration whiteSpace \
    explicitTimezone";
/// SHACL's properties. Its classes and its many named instances are not checked.
const SHACL: &str = "targetClass targetNode targetObjectsOf targetSubjectsOf target message \
    severity deactivated property path alternativePath inversePath zeroOrMorePath oneOrMorePath \
    zeroOrOnePath class datatype nodeKind minCount maxCount minExclusive minInclusive \
    maxExclusive maxInclusive minLength maxLength pattern flags languageIn uniqueLang equals \
    disjoint lessThan lessThanOrEquals not and or xone node qualifiedValueShape \
    qualifiedValueShapesDisjoint qualifiedMinCount qualifiedMaxCount closed ignoredProperties \
    hasValue in name description order group defaultValue sparql select ask construct update \
    prefixes declare prefix namespace parameter optional labelTemplate validator nodeValidator \
    propertyValidator conforms result focusNode resultPath value sourceShape sourceConstraint \
    sourceConstraintComponent resultSeverity resultMessage detail shapesGraph \
    shapesGraphWellFormed suggestedShapesGraph entailment rule condition subject predicate object \
    this nodes filterShape intersection union expression returnType resultAnnotation \
    annotationProperty annotationValue annotationVarName";

/// Our own terms are the subjects that start a line of the ontology.
static GW: LazyLock<String> = LazyLock::new(|| {
    let lines = include_str!("../../../ontology/goeswith.ttl").lines();
    Vec::from_iter(lines.filter_map(|line| line.strip_prefix("gw:")?.split(' ').next())).join(" ")
});

/// Each prefix, namespace and list of words.
pub static VOCABULARIES: LazyLock<[(&str, &str, &str); 7]> = LazyLock::new(|| {
    [
        ("rdf", rdf::NS, RDF),
        ("rdfs", rdfs::NS, RDFS),
        ("owl", owl::NS, OWL),
        ("skos", skos::NS, SKOS),
        ("xsd", xsd::NS, XSD),
        ("sh", shacl::NS, SHACL),
        ("gw", gw::NS, GW.as_str()),
    ]
});

/// What is wrong with an IRI that is in or near a known vocabulary, and is none of its terms.
pub fn misspelling(iri: &str) -> Option<String> {
    fn schemeless(iri: &str) -> &str {
        iri.strip_prefix("http").map_or(iri, |rest| rest.trim_start_matches('s'))
    }
    let address = schemeless(iri);
    let (prefix, namespace, words, rest) =
        VOCABULARIES.iter().find_map(|&(prefix, namespace, words)| {
            Some((
                prefix,
                namespace,
                words,
                address.strip_prefix(schemeless(namespace).trim_end_matches('#'))?,
            ))
        })?;
    let local = rest.trim_start_matches(['#', '/', ':']);
    let is_word = words.split(' ').any(|word| word == local);
    if !iri.starts_with(namespace) {
        return is_word
            .then(|| format!("<{iri}> is not {prefix}:{local}, whose namespace is <{namespace}>"));
    }
    let is_member_number = prefix == "rdf" && local.starts_with('_');
    let is_unlisted =
        prefix == "sh" && (local.starts_with(char::is_uppercase) || local.contains('-'));
    if is_word || local.is_empty() || is_member_number || is_unlisted {
        return None;
    }
    let elsewhere = VOCABULARIES.iter().find(|other| other.2.split(' ').any(|word| word == local));
    let is_class = |word: &str| word.starts_with(char::is_uppercase);
    let distance = |word: &str| strsim::osa_distance(&word.to_lowercase(), &local.to_lowercase());
    let near = words
        .split(' ')
        .min_by_key(|word| distance(word) + 2 * usize::from(is_class(word) != is_class(local)))
        .filter(|word| distance(word) <= 1 + local.len() / 3);
    let hint = elsewhere
        .map(|other| format!("{}:{local}", other.0))
        .or(near.map(|word| format!("{prefix}:{word}")));
    Some(format!(
        "there is no {prefix}:{local}{}",
        hint.map(|term| format!("; did you mean {term}?")).unwrap_or_default()
    ))
}
