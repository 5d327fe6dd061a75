"""The kinds of recipe for grammars."""

from typing import Annotated

from phonolid.core.kinds import Family
from phonolid.core.records import default_kind
from phonolid.phonotactics.tokenizers.protocol import GrammarSettings

GRAMMAR_RECIPES = Family(
    {
        "null": "phonolid.phonotactics.tokenizers.untrained",
        "topt": "phonolid.phonotactics.tokenizers.topt",
        "random": "phonolid.phonotactics.tokenizers.untrained",
        "talm": "phonolid.phonotactics.tokenizers.talm",
    }
)

AnyGrammarSettings = Annotated[GrammarSettings, GRAMMAR_RECIPES, default_kind("null")]
