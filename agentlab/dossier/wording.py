"""The words that code puts in a dossier."""

from agentlab.config import Language

_WORDS: dict[Language, dict[str, str]] = {
    "fr": {
        "colon": "\u00a0: ",
        "simulated": "**Dossier simulé.** Aucun modèle réel n'a répondu : le simulateur a extrait "
        "des phrases des documents, sans les comprendre (simulated run).",
        "partial": "**Dossier partiel.** La section « Limites » dit ce qui manque.",
        "request": "Demande",
        "decision": "Décision",
        "answer": "Réponse",
        "comparison": "Comparatif",
        "criterion": "Critère",
        "not_found": "non trouvé",
        "or": "ou",
        "disputed_cell": "contesté",
        "contradictions": "Contradictions et chiffres remplacés",
        "disputed": "les sources se contredisent",
        "superseded": "chiffre remplacé",
        "now": "désormais",
        "unanswered": "Questions sans réponse dans les documents",
        "nothing": "Aucun élément vérifié n'a été trouvé sur ce point.",
        "no_decision": "Aucune conclusion n'a pu être rédigée.",
        "decision_failed": "La conclusion manque, ou ne pèse qu'une partie des constats",
        "limits": "Limites",
        "planner_failed": "Le plan n'a pas pu être établi : la demande a été traitée d'un bloc",
        "task_failed": "Recherche manquante",
        "task_short": "Recherche écourtée, faute de budget",
        "writer_failed": "Section non rédigée en entier, dont les constats sont listés tels quels",
        "dropped": "Constats écartés, leur citation n'ayant pas été confirmée",
        "marked": "Chiffres sans source, signalés dans le texte",
        "unreadable": "Fichier non lu",
        "more_unreadable": "Autres fichiers non lus, nommés dans mesures.json",
        "unsourced": "chiffre non sourcé",
        "sources": "Sources",
        "page": "page",
        "line": "ligne",
        "quote": "«\u00a0{}\u00a0»",
    },
    "en": {
        "colon": ": ",
        "simulated": "**Simulated dossier.** No real model answered: the simulator extracted "
        "sentences from the documents, without understanding them.",
        "partial": "**Partial dossier.** The section “Limits” says what is missing.",
        "request": "Request",
        "decision": "Decision",
        "answer": "Answer",
        "comparison": "Comparison",
        "criterion": "Criterion",
        "not_found": "not found",
        "or": "or",
        "disputed_cell": "disputed",
        "contradictions": "Contradictions and superseded figures",
        "disputed": "the sources contradict each other",
        "superseded": "superseded figure",
        "now": "now",
        "unanswered": "Questions that the documents do not answer",
        "nothing": "Nothing verified was found on this point.",
        "no_decision": "No conclusion could be written.",
        "decision_failed": "The conclusion is missing, or weighs only some of the findings",
        "limits": "Limits",
        "planner_failed": "No plan could be made: the request was researched as one task",
        "task_failed": "Missing research",
        "task_short": "Research cut short by the budget",
        "writer_failed": "Section not written in full, whose findings are listed as they stand",
        "dropped": "Findings dropped because their quote was not confirmed",
        "marked": "Figures with no source, marked in the text",
        "unreadable": "File not read",
        "more_unreadable": "Other files not read, named in mesures.json",
        "unsourced": "unsourced figure",
        "sources": "Sources",
        "page": "page",
        "line": "line",
        "quote": "“{}”",
    },
}


def language_of(code: str) -> Language:
    """The prose may be in any language; what code adds is French, or else English."""
    return "fr" if code.strip().lower().startswith("fr") else "en"


def wording(code: str) -> dict[str, str]:
    return _WORDS[language_of(code)]
