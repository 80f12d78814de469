"""What the words of a report mean."""

from collections.abc import Iterable

from segcompare.core.scores import STATE_SCORES, TAD_SCORES

_WORDS = {
    "adjusted": "a score on a scale from chance (0) to identical (1)",
    "boundary": "the edge of a domain, or a gap between domains of up to twice the tolerance",
    "complex": "several domains in each set, which overlap in another way than a split or merge",
    "conserved": "a domain whose two ends agree within the tolerance",
    "effect": "the size of the difference between two groups at one place",
    "enrichment": "the observed overlap, divided by the overlap expected by chance",
    "gained": "a domain or boundary of the second input only",
    "lost": "a domain or boundary of the first input only",
    "margin": "the distance by which states are widened before their overlap is counted",
    "merged": "several domains of the first set that are one in the second",
    "mutual": "two states that are each other's best match",
    "partial": "a state that is one part of a split or merged state",
    "q": "the false discovery rate: the expected share of false findings among those at least as strong",
    "shift": "a changed region that only moves the edge between two states",
    "shifted": "one domain in each set, with an end that moved by more than the tolerance",
    "split": "one domain of the first set that is several in the second",
    "stable at": "the emission weights at which a match stays the best",
    "switch": "a changed region that is no shift",
    "tolerance": "how far apart two boundaries may lie and still match",
    "uncertain": "a match that a small change in the data could alter; the column `close` in the files",
    "unknown": "a state with no compared base, or made of marks that the other model lacks",
}
TERMS = dict(sorted((_WORDS | {score.name: score.meaning for score in STATE_SCORES + TAD_SCORES}).items()))


def glossary(*terms: str | Iterable[str]) -> dict[str, str]:
    """For terms and lists of terms."""
    wanted = {term for one in terms for term in ([one] if isinstance(one, str) else one)}
    return {term: meaning for term, meaning in TERMS.items() if term in wanted}
