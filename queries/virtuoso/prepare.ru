# Virtuoso loses rows from long property paths, so this stores the two steps of a route as plain
# triples. Run it after each load of an export into the graph <urn:goeswith:shop>.
CLEAR SILENT GRAPH <urn:goeswith:routes> ;

INSERT { GRAPH <urn:goeswith:routes> { ?a <urn:goeswith:route#first> ?b } }
WHERE { GRAPH <urn:goeswith:shop> {
  { ?a <urn:goeswith:vocab#needs> ?b }
  UNION { ?c <urn:goeswith:vocab#needs> ?b . ?a rdfs:subClassOf+ ?c }
  UNION { ?c <urn:goeswith:vocab#needs> ?b . ?a a ?c }
  UNION { ?c <urn:goeswith:vocab#needs> ?b . ?d rdfs:subClassOf+ ?c . ?a a ?d }
} } ;

INSERT { GRAPH <urn:goeswith:routes> { ?a <urn:goeswith:route#move> ?b } }
WHERE {
  { GRAPH <urn:goeswith:shop> { ?b rdfs:subClassOf ?a } }
  UNION { GRAPH <urn:goeswith:routes> { ?a <urn:goeswith:route#first> ?b } }
  UNION { GRAPH <urn:goeswith:shop> { ?product a ?a }
          GRAPH <urn:goeswith:routes> { ?product <urn:goeswith:route#first> ?b } }
}
