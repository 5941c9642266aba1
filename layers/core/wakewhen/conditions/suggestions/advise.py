"""Gathers the advice for a preview or a first check."""

from wakewhen.conditions.document import Document
from wakewhen.conditions.spec import ConditionSet
from wakewhen.conditions.suggestions.advice import Advice


def advise(document: Document, spec: ConditionSet) -> Advice:
    """Call it after the conditions have been read, since it uses their warnings."""
    return Advice()
