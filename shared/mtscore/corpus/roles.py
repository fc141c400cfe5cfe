"""Which of the texts in a table or an XML file a corpus takes, and as what."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from mtscore.corpus.bad_lines import BadLineLog
from mtscore.corpus.choices import Columns, InputFormat
from mtscore.corpus.feed import Column, Role
from mtscore.corpus.headings import fold
from mtscore.corpus.streams import InputFile
from mtscore.errors import InputError, unknown_name

if TYPE_CHECKING:
    from mtscore.corpus.markup.keyed_sets import KeyedSets

log = logging.getLogger("mtscore")


class Named(NamedTuple):
    """A file, and what the user gave it as."""

    file: InputFile
    format: InputFormat
    role: Role
    name: str = ""
    """That of its system, or the key of its label."""
    is_renamed: bool = False
    """The name was given, and is not the file's own."""


@dataclass
class Opening:
    """What the files of one corpus share while they are opened, one after another."""

    files: Sequence[Named]
    columns: Columns
    language: str | None
    bad: BadLineLog
    stack: ExitStack
    taken: list[Column] = field(default_factory=list)
    keyed_sets: "KeyedSets | None" = None
    first_ids: dict[str, list[str]] = field(default_factory=dict)
    """Those in the first rows of each wide table that has any, by its name."""
    _found: set[str] = field(default_factory=set)
    _headings: list[str] = field(default_factory=list)

    def is_given(self, role: Role, name: str = "") -> bool:
        """By an option, which overrides what any other file holds."""
        return any(each.role is role and each.name == name for each in self.files)

    @property
    def has_reference(self) -> bool:
        return self.is_given(Role.REFERENCE) or any(column.role is Role.REFERENCE for column in self.taken)

    def find(self, asked: Sequence[str | None], headings: Sequence[str]) -> dict[int, str]:
        """The place of each `COLUMN` or `NAME=COLUMN` that is among these headings, and its new name, if any."""
        self._headings += filter(None, headings)
        places, folded = {}, [*map(fold, headings)]
        for argument in filter(None, asked):
            for name, heading in (("", argument), argument.partition("=")[::2]):
                if heading and (heading in headings or (fold(heading) and fold(heading) in folded)):
                    places[headings.index(heading) if heading in headings else folded.index(fold(heading))] = name
                    self._found.add(argument)
                    break
        return places

    def check_all_found(self) -> None:
        for argument in self.columns.named:
            if argument not in self._found and not self._headings:
                raise InputError(
                    f"The column {argument!r} was named, but no file is a table. "
                    "Give it its extension, such as .tsv, or add --input-format."
                )
            if argument not in self._found:
                raise InputError(unknown_name("column", argument, self._headings))

    def choose(self, named: Named, offered: Sequence[Column]) -> dict[int, Column]:
        """By their places in `offered`. A system with no name gets its file's."""
        places = {role: [at for at, column in enumerate(offered) if column.role is role] for role in Role}
        chosen = self._source(named, places[Role.SOURCE])
        if named.role is Role.REFERENCE:
            chosen |= self._references(named, places, offered)
        elif named.role is Role.SYSTEM:
            chosen |= self._systems_and_references(named, places, offered)
        for at in places[Role.LABEL]:
            if offered[at] not in self.taken and not self.is_given(*offered[at]):
                chosen[at] = offered[at]
        self.taken += chosen.values()
        return dict(sorted(chosen.items()))

    def _source(self, named: Named, places: list[int]) -> dict[int, Column]:
        if named.role is Role.SOURCE and not places:
            raise InputError(f"{named.file.name} holds no source text. If it is a table, add --source-column.")
        if not places or (named.role is not Role.SOURCE and self.is_given(Role.SOURCE)):
            return {}
        return {places[0]: Column(Role.SAME_SOURCE if Column(Role.SOURCE) in self.taken else Role.SOURCE)}

    def _references(self, named: Named, places: dict[Role, list[int]], offered: Sequence[Column]) -> dict[int, Column]:
        others = places[Role.TARGET] or places[Role.SYSTEM]
        if not places[Role.REFERENCE] and len(others) != 1:
            names = ", ".join(offered[at].name for at in others)
            advice = f" Name one with --reference-column, out of: {names}." if names else ""
            raise InputError(f"{named.file.name} holds no reference.{advice}")
        return dict.fromkeys(places[Role.REFERENCE] or others, Column(Role.REFERENCE))

    def _systems_and_references(
        self, named: Named, places: dict[Role, list[int]], offered: Sequence[Column]
    ) -> dict[int, Column]:
        systems, references, chosen = places[Role.SYSTEM], places[Role.REFERENCE], {}
        if not references and not self.has_reference and (systems or not named.is_renamed):
            references = places[Role.TARGET]
        elif not systems:
            systems = places[Role.TARGET]
        if self.is_given(Role.REFERENCE):
            if systems and references:
                log.warning("Using the references of -r, and not those in %s.", named.file.name)
            systems = systems or references
        elif systems and self.has_reference:
            chosen = dict.fromkeys(references[:1], Column(Role.SAME_REFERENCE))
        else:
            chosen = dict.fromkeys(references, Column(Role.REFERENCE))
        if not (systems or references or places[Role.SOURCE]):
            raise InputError(f"{named.file.name} holds no outputs. If it is a table, add --output-column.")
        for at in systems:
            name = offered[at].name or named.name
            if named.is_renamed:
                name = f"{named.name}/{name}" if len(systems) > 1 else named.name
            chosen[at] = Column(Role.SYSTEM, name)
        return chosen
