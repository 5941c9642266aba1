"""The words that a page shows in place of content that it has yet to load."""

LOADING = (
    r"^(?:(?:still |now )?(?:loading|fetching)(?: \w+){0,3} ?(?:\.\.\.|…)"
    r"|(?:loading|please wait|one moment|wird geladen|lädt|chargement|cargando|carregando|caricamento|загрузка"
    r"|読み込み中|加载中)[ .…!]*(?:,? please wait[ .…!]*)?)$"
)
"""Matches a whole text, in any case. Both Python and JavaScript read it."""
