"""The registered translation services."""

from collections.abc import Sequence

from sqlalchemy import delete, insert, select
from sqlalchemy.exc import IntegrityError

from mtscore.errors import InputError, unknown_name
from mtscore.selection.services.service import Service
from mtscore.store.schema import Store
from mtscore.store.service_tables import RegisteredService
from mtscore.store.tables import table_of

NO_SERVICES = "No service is registered. Add one with `mtscore services add`."
_SERVICES = table_of(RegisteredService)


def add_service(store: Store, service: Service) -> None:
    try:
        with store.writing() as connection:
            connection.execute(insert(_SERVICES).values(name=service.name, settings=service.to_json()))
    except IntegrityError:
        raise InputError(
            f"There is already a service named {service.name!r}. Choose another name, or remove that one first."
        ) from None


def list_services(store: Store) -> list[Service]:
    """In the order in which they were added."""
    with store.reading() as connection:
        return [*map(Service.from_json, connection.scalars(select(_SERVICES.c.settings).order_by("position")))]


def find_services(store: Store, names: Sequence[str]) -> list[Service]:
    known = {service.name: service for service in list_services(store)}
    for name in names:
        if name not in known:
            raise InputError(unknown_name("service", name, known) if known else NO_SERVICES)
    return [known[name] for name in dict.fromkeys(names)]


def remove_service(store: Store, service: Service) -> None:
    with store.writing() as connection:
        connection.execute(delete(_SERVICES).filter_by(name=service.name))
