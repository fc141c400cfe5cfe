"""Who translates and who judges. All of it is checked before anything is sent, since sending costs money."""

from collections.abc import Sequence
from dataclasses import dataclass

from mtscore.errors import InputError
from mtscore.selection import Selector, by_metric
from mtscore.selection.services.direction import Direction
from mtscore.selection.services.judges import QUORUM, ROUND_TRIP, settle_selector
from mtscore.selection.services.service import Service
from mtscore.store.schema import Store
from mtscore.store.services import NO_SERVICES, find_services, list_services


@dataclass(frozen=True)
class Plan:
    direction: Direction
    services: list[Service]
    selector: Selector
    back: Service | None
    """For a round trip. One service translates all outputs back, so that they are judged alike."""


def plan_translation(
    store: Store, language: str, names: Sequence[str], references: int, asked: Selector | None, back: str | None
) -> Plan:
    """With no `names`, every service that translates this pair. Naming `back` asks for a round trip."""
    direction = Direction.parse(language)
    services = _translating(store, direction, names)
    if not services:
        others = f"No service translates {direction}. `mtscore services list` shows the pairs of each."
        raise InputError(others if list_services(store) else NO_SERVICES)
    asked = asked or (by_metric(ROUND_TRIP) if back else None)
    selector = settle_selector(asked, references, len(services))
    if ROUND_TRIP not in selector.metrics and back:
        raise InputError(f"The selector does not use {ROUND_TRIP}, so {back} has nothing to translate back.")
    if ROUND_TRIP not in selector.metrics or (len(services) == 1 and not asked):
        return Plan(direction, services, selector, None)
    returning = _translating(store, direction.back, [back] if back else [])
    if not returning:
        raise InputError(
            f"To judge by round trip, add a service for {direction.back}. "
            f"Or give a reference, or use {QUORUM} services or more, which allows consensus."
        )
    # Text goes to a service that was not chosen only if no chosen one can translate it back.
    return Plan(direction, services, selector, next((each for each in services if each in returning), returning[0]))


def _translating(store: Store, direction: Direction, names: Sequence[str]) -> list[Service]:
    if not names:
        return [service for service in list_services(store) if service.translates(direction)]
    for service in (named := find_services(store, names)):
        if not service.translates(direction):
            raise InputError(f"{service.name} translates {', '.join(service.languages)}, and not {direction}.")
    return named
