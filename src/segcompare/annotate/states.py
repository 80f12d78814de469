"""A pair of state segmentations, with the user's genes and features."""

from segcompare.annotate.features import Enrichment, of_states
from segcompare.annotate.results import NO_Q, Annotations, Landmarks
from segcompare.states.compare import StateComparison


def annotate_states(found: StateComparison, landmarks: Landmarks) -> Annotations:
    genes = None
    if landmarks.genes and found.changes:
        changes = found.changes.regions.rename({"state_a": "from", "state_b": "to"}).with_columns(**NO_Q)
        genes = landmarks.genes.in_changes(changes).drop("q")
    enrichments: list[Enrichment] = []
    for name, placed in zip(found.names, found.placed, strict=True) if landmarks.features else ():
        enrichments += of_states(landmarks.features, name, placed.labels, placed.runs)
    return Annotations.of(landmarks, genes, enrichments)
