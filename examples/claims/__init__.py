"""Insurance claims, from triage to payment. `examples.claims:claims` is the Domain to run or serve."""

import os
from pathlib import Path

from examples.claims.domain import build
from examples.claims.office import SampleOffice

office = SampleOffice(Path(os.environ.get("CLAIMS_OFFICE") or ".firmloop/claims-office.db").expanduser())
claims = build(office)
