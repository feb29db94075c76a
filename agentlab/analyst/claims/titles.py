"""The setting that headings and lead-ins give a passage."""

from dataclasses import replace

from agentlab.analyst.claims.labels import Label, Reader, Setting
from agentlab.analyst.claims.ledger import Ledger
from agentlab.analyst.claims.questions import TIME, is_within_year, merged, without
from agentlab.analyst.claims.vocabulary import SUPERLATIVES, Cue
from agentlab.figures.markdown import Passage

# A longer title is a sentence, which may name a member without limiting its section to it.
_PLAIN_TITLE = 5


def under_titles(passage: Passage, reader: Reader) -> Setting:
    setting = Setting()
    title = Label()
    for text in (*passage.headings, *passage.leads):
        title = reader.label(text)
        setting = _under(setting, title, reader.ledger)
    is_ranking = title.says(Cue.RANKING, *SUPERLATIVES) and any(word.noun for word in title.words)
    return replace(setting, rank=passage.item) if is_ranking else setting


def _under(setting: Setting, title: Label, ledger: Ledger) -> Setting:
    scope = title.scope
    if len(ledger.years) > 1 and ledger.labels(scope) == ledger.months:
        # A title that spans all the years does not say which one a figure is about.
        scope = without(scope, TIME)
    # "The North leads" may head a section on every region; "North" heads one on the North.
    is_sentence = title.says(Cue.ROSE, Cue.FELL, *SUPERLATIVES) or len(title.words) > _PLAIN_TITLE
    narrow = scope if is_within_year(scope) else without(scope, TIME)
    loose = {axis for axis in narrow if is_sentence or title.has_figure or len(scope[axis]) > 1}
    return replace(
        setting,
        scope=merged(setting.scope, scope),
        base={**setting.base, **title.base},
        loose=setting.loose - set(scope) | loose,
        titles=title.words + setting.titles,
        unit=title.unit or setting.unit,
    )
