"""Gathers the advice for a preview or a first check."""

from wakewhen.conditions.advice import Advice
from wakewhen.conditions.document import Document
from wakewhen.conditions.spec import ConditionSet
from wakewhen.conditions.suggestions.outline import outline
from wakewhen.conditions.suggestions.samples import sample
from wakewhen.conditions.suggestions.suggest import Suggester
from wakewhen.model.errors import CheckFailed


def advise(document: Document, spec: ConditionSet) -> Advice:
    """Return the advice. It uses the conditions' warnings, so call it after reading them. It adds no warnings."""
    if not 200 <= document.page.status < 300:
        return Advice()
    warnings = list(document.warnings)
    try:
        return _advice(document, spec)
    except (CheckFailed, RecursionError):
        if not spec.conditions:
            raise
        # Conditions that can read the page must not fail for the sake of advice.
        return Advice()
    finally:
        document.warnings[:] = warnings


def _advice(document: Document, spec: ConditionSet) -> Advice:
    unmatched = {warning.id for warning in document.warnings if warning.code == "no_match"}
    samples = {condition.id: found for condition in spec.conditions if (found := sample(document, condition))}
    doubtful = [one for one in spec.conditions if one.id in unmatched or "values" in samples.get(one.id, {})]
    suggester = Suggester(document)
    if spec.find is not None:
        suggestions = suggester.for_text(spec.find)
    else:
        suggestions = suggester.for_page(doubtful) if doubtful or not spec.conditions else []
    index = suggester.index if spec.view else None
    return Advice(suggestions, samples, outline(index) if index else None)
