"""What the words of a report mean."""

from collections.abc import Iterable

TERMS = {
    "adjusted": "the share of the way from what chance scores (0) to identical (1)",
    "agreement": "the share of bases with the same label",
    "ari": "the adjusted Rand index: whether bases that share a state here do so there; 0 by chance, 1 at most",
    "boundary": "a domain's edge, or a gap between domains of up to twice the tolerance",
    "boundary_containment": "the share of the sparser set's boundaries that the other has",
    "boundary_f1": "the share of all boundaries of both sets that have a partner",
    "boundary_jaccard": "the matched boundaries among all distinct ones",
    "bp_distance": "how much of the genome is cut differently: 0 for identical sets, and under 1",
    "close": "a call that could as well be otherwise",
    "complex": "several domains on each side, which overlap crosswise",
    "conserved": "a domain whose two ends agree within the tolerance",
    "effect": "how far apart two groups are at a place: 0 if alike, 1 if they have nothing in common",
    "enrichment": "the observed overlap over what chance gives",
    "gained": "a domain or boundary of the second input only",
    "holds at": "the range of emission weight over which a match stays the best",
    "jaccard": "each domain's best overlap (shared bases over those of either), averaged where both sets have domains",
    "jaccard_untrimmed": "the same over whole domains, so that a lost domain counts 0",
    "kappa": "agreement beyond chance: 0 by chance, 1 if complete",
    "lost": "a domain or boundary of the first input only",
    "margin": "the distance by which states are widened before their overlap is counted",
    "merged": "several domains of the first set that are one in the second",
    "moc": "the measure of concordance: how well domains and gaps coincide, from 0 to 1",
    "mutual": "each of two states is the other's partner",
    "nmi": "normalised mutual information: how well one annotation predicts the other, from 0 to 1",
    "noise floor": "how much differs when the samples are mixed evenly between the groups",
    "partial": "a state whose partner has another partner: one part of a split or merge",
    "q": "the share of false findings among the differences that are at least as strong",
    "shift": "a changed stretch that only moves the edge between two states",
    "shifted": "one domain on each side, with an end further apart than the tolerance",
    "split": "one domain of the first set that is several in the second",
    "switch": "a changed stretch that is no shift",
    "territory": "the bases that both inputs label, over which they are compared",
    "tolerance": "how far apart two boundaries may lie and still match",
    "unknown": "a state with no compared base, or made of marks that the other model lacks",
    "vi": "the variation of information: 0 for the same partition, and more the more they differ",
    "vi_with_gaps": "the same, with the gaps between domains as pieces too",
}


def glossary(*terms: str | Iterable[str]) -> dict[str, str]:
    """For terms and lists of terms. A score without an entry has only its `meaning`."""
    wanted = {term for one in terms for term in ([one] if isinstance(one, str) else one)}
    return {term: meaning for term, meaning in TERMS.items() if term in wanted}
