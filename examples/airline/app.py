"""The agent on the sample data, or on the data file that AIRLINE_DATA names."""

import os
from pathlib import Path

from examples.airline.domain import build
from examples.airline.store import SAMPLE, Airline

airline = Airline.open(Path(os.environ.get("AIRLINE_DATA") or SAMPLE).expanduser())
support = build(airline)
