"""The options of the service's routes, as they stand in an address. One that is misspelt is refused."""

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from phonolid.errors import OptionError
from phonolid.inference.candidates import parse_languages, parse_priors
from phonolid.inference.identifier import Options
from phonolid.inference.levels import Level


class _Query(BaseModel):
    model_config = ConfigDict(extra="forbid")

    channel: NonNegativeInt | None = Field(default=None, description="Default: each that has speech of its own.")


class _AnswerQuery(_Query):
    languages: list[str] = Field(default=[], description="The answer is among these, as in `de,es,other`.")
    priors: str = Field(default="", description="As in `de=0.7,es=0.2`.")
    min_confidence: float = Field(default=0, description="Below this top probability, the status is `unknown`.")
    level: Level | None = None
    top: int | None = Field(default=None, description="How many languages to list. Default: all.")

    def options(self) -> Options:
        try:
            priors = parse_priors(self.priors) if self.priors else {}
        except ValueError:
            raise OptionError(f"priors: {self.priors!r} is not like de=0.7,es=0.2") from None
        languages = [name for names in self.languages if names.strip() for name in parse_languages(names)]
        given = self.model_dump(include=set(Options.model_fields))
        return Options.checked(**given | {"languages": languages, "priors": priors})


class IdentifyQuery(_AnswerQuery):
    raw: str | None = Field(default=None, description="The format of audio with no header, such as `mulaw:8000`.")
    max_seconds: float | None = Field(default=None, description="Answer from the first so many seconds of speech.")
    timeline: bool = False
    explain: bool = False


class ListenQuery(_AnswerQuery):
    raw: str = "s16le:16000"
    error_rate: float = 0.02
    token: str = ""


class PhonesQuery(_Query):
    raw: str | None = Field(default=None, description="The format of audio with no header, such as `mulaw:8000`.")
    tokenizer: str | None = Field(default=None, description="One that `phonolid info` lists. Default: the first.")
