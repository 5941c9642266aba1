"""The words that a page shows in place of content that it has yet to load."""

LOADING = (
    r"^(?:(?:still |now )?(?:loading|fetching)(?: \w+){0,3} ?(?:\.\.\.|…)"
    r"|(?:loading|please wait|one moment|wird geladen|lädt|chargement|cargando|carregando|caricamento|загрузка"
    r"|読み込み中|加载中)[ .…!]*(?:,? please wait[ .…!]*)?)$"
)
"""Matches a whole text, ignoring case. It must be valid in both Python and JavaScript."""

UNFILLED = r"^\W*(?:0[.,0]*\W*)?$|\{\{.*\}\}|^.{0,30}(?:\.\.\.|…)$"
"""Matches what often stands where a value will go: nothing, a dash, $0.00, a template's braces, "Checking…"."""
