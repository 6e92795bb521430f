"""An Alala plugin in Python. componentize-py generates `wit_world` from the plugin's WIT world."""

import json
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import urlencode

import wit_world
from componentize_py_types import Err
from wit_world.imports import http, tables

API = "https://archive-api.open-meteo.com/v1/archive"

HIGHS = {
    "name": "highs",
    "description": "The highest temperature of each day at a place.",
    "parameters": {
        "type": "object",
        "properties": {
            "latitude": {"type": "number"},
            "longitude": {"type": "number"},
            "start": {"type": "string", "description": "The first day, like 2024-07-01."},
            "end": {"type": "string", "description": "The last day."},
        },
        "required": ["latitude", "longitude", "start", "end"],
        "additionalProperties": False,
    },
}

DAYS = {
    "name": "days",
    "columns": [{"name": "day", "kind": "date"}, {"name": "high", "kind": "number", "unit": "°C"}],
}


@dataclass
class Day:
    date: str
    high: float | None

    def cells(self) -> list[tables.Cell]:
        high = tables.Cell_Missing() if self.high is None else tables.Cell_Number(float(self.high))
        return [tables.Cell_Text(self.date), high]


def fetch_days(latitude: float, longitude: float, start: str, end: str) -> list[Day]:
    place = {"latitude": latitude, "longitude": longitude}
    query = urlencode(place | {"start_date": start, "end_date": end, "daily": "temperature_2m_max"})
    response = http.send(http.Request("GET", f"{API}?{query}", headers=[], body=b""))
    if response.status != HTTPStatus.OK:
        # The model reads an Err. Any other exception counts as a crash.
        raise Err(
            f"Open-Meteo answered {response.status}: {response.body.decode(errors='replace')}"
        )
    daily = json.loads(response.body)["daily"]
    return [Day(*pair) for pair in zip(daily["time"], daily["temperature_2m_max"], strict=True)]


class WitWorld(wit_world.WitWorld):
    def describe(self) -> str:
        return json.dumps({"tools": [HIGHS]})

    def call(self, tool: str, arguments: str) -> str:
        # The host has checked the tool's name, and the arguments against its schema.
        days = fetch_days(**json.loads(arguments))
        table = tables.create(json.dumps(DAYS))
        tables.append(table, [cell for day in days for cell in day.cells()])
        return json.dumps(
            {"text": f"Highs for {len(days)} days.", "credit": "Open-Meteo, CC BY 4.0"}
        )
