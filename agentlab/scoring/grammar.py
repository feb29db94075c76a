"""The French and English turns of phrase that tie a value to a subject. They read folded text."""

import re

_CONTRAST = r"contre|versus|vs\.?|against|compared (?:to|with)|face aux?|face a|rather than"
_OF = r"(?:pour|chez|avec|cote|de|d'|for|at|of|from|with|on|by|par)"
_UNIT = r"(?:[^ ,;:()]++ )"

NEW_CLAUSE = re.compile(rf";|\b(?:{_CONTRAST}|while|whereas|but|tandis|alors que?|mais|la ou)\b")
RESPECTIVELY = re.compile(r"\brespecti(?:ve|f)")
PRONOUN = re.compile(
    r"(?:[^,]{0,25}, )?(?:ils?|elles?|sa|son|ses|leurs?|its?|their|they|cet?|c|this)\b"
)
# Read on the text as written, to keep its offsets.
FORMER_OR_LATTER = re.compile(
    r"(?i)\b(?:the latter|ce dernier|cette dernière|celui-ci|celle-ci)\b"
    # These are adjectives too, as in "the former price": a clause must open with them.
    r"|(?:^|(?<=[,:;] )|(?<= et )|(?<= que ))(?:(?P<former>the former|le premier)|le second)\b"
    r"(?! (?:trimestre|semestre|mois|jour|an|critère|tarif|prix|price|rate|figure)\b)"
)

# Before a product's name: "slower than the B".
THE = re.compile(r" ?\bthe$")

# After a name, on the text as written: the "Pro" of "B Pro".
REST_OF_NAME = re.compile(r"(?: [A-Z][a-z]+\b)*")

# Between two subjects.
AND = re.compile(r",|/|&|comme|,? ?(?:et|and|ou|or|ni|nor|puis)(?: de| d'| chez| pour)?")
TO = re.compile(r"a|to|vers")
ENDS_CLAUSE = re.compile(
    rf"[,:.\d—-]|\b(?:et|and|que?|that|quand|when|si|if)\b|{NEW_CLAUSE.pattern}"
)

# Before a subject that is named only for comparison: "slower than B".
COMPARED_TO = re.compile(
    r"""(?:\b(?:than|unlike|like|behind|ahead\ of|compared\ (?:to|with)|versus|vs\.?|beats
        |(?<!advise\ )(?<!recommend\ )against
        |outperforms|exceeds|over|according\ to|instead\ of|contrairement\ a|par\ rapport\ a
        |face\ a|compare\w*\ a|derriere|devant|devance|depasse|contre|selon|d'apres|comme
        |(?:loin|inverse|difference|lieu|dessus|dessous|double)\ d[e']
        |(?<!\bis\ )(?<!while\ )(?<!whereas\ )(?:that|those)\ of
        |(?<!\best\ )(?<!que\ )(?<!\bet\ )(?<!mais\ )(?<!^)(?:celles?|celui|ceux)\ d[e'])
      | \b(?:plus|plutot|davantage|moins|aussi|(?<!d')autant|meme|mieux|meilleure?s?)\b[^,;]*
        (?<!alors)(?<!tandis)(?<!parce)(?<!\bet)\ qu[e'](?:\ (?:celles?|celui|ceux)\ d[e'])?
    )(?:\ ?(?:chez|pour))?$""",
    re.VERBOSE,
)
# After such a subject, when the value is still its own: "than B, which takes 120 ms".
HOLDS_ON = re.compile(r"'s|[(:=]|,? ?(?:which|whose|qui|dont|et s(?:es|on|a)|and its)\b|(?:at|a)$")
PARTICIPLE = re.compile(r",\s*\w+(?:ée?s?(?:\s+à)?|ed\s+at)\s+")  # read on the text as written
# After the object of a verb, when the value is the subject's: "A overtakes B with 120 ms".
LEAVES_OBJECT = re.compile(r",|^(?:avec|with|grace|thanks|et|and)\b|\b(?:mais|but)\b")

# Before a subject that ends its clause: "340 ms for A, B takes 120 ms".
VALUE_FOR = re.compile(rf"\d[^,;]*\b{_OF}$")

# Before a value.
RANGE = re.compile(r"\b(?:entre|between)$")
POSSESSIVE = re.compile(r"\b(?:ses|leurs|its|their)$|'s$")
ARTICLE = re.compile(r"\b(?:les|des|aux|the)$")
FRONTED = re.compile(r"(?:avec|with|at|a|pour|for)\b")

# Between two values that go to two subjects in turn.
IN_TURN = re.compile(rf"{_UNIT}{{0,4}}?(?:[^ ,]*+, ?|/)?(?:(?:et|and|a|to|{_CONTRAST})(?: de)?)?")

# Between a value and the subject after it: "for B", "(B)", "that B quotes", "the 9 ms B", "to B."
FOR = re.compile(rf"{_UNIT}{{0,5}}?{_OF}(?: l['ea]| the)?(?: \w+)?")
BRACKET = re.compile(r"[^ ,;]* ?\(")
THAT = re.compile(rf"{_UNIT}{{0,2}}(?:que |qu'|that ?)\w*|\w*")
GOES_TO = re.compile(r"(?:[),] ?(?:\w+ )?)?(?:a|to)")
NOTHING_MORE = re.compile(r"$|[,;.]|(?:et|and)\b")
BREAKS_LINK = re.compile(r"\b(?:et|and|ou|or|que|than|soit)\b")
FOR_OTHERS = re.compile(rf"{_UNIT}{{0,3}}{_OF} (?:\w+ |l')?(?:concurr|rival|compet|autre|other)")
